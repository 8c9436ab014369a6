#include "tasks/inspect/bench.hpp"

#include "base/message.hpp"
#include "numeric/plane.hpp"
#include "pipeline/selection/groups.hpp"

namespace vicinal {

Bench::Bench(Checklist checklist, const Examples& good, const State& known)
    : levels_(std::move(checklist.levels)) {
  for (const Inspected& view : checklist.views) {
    gauges_.emplace_back(view, good.samples, good.classes.groups,
                         known.has(view.name) ? Row(known.get(view.name, 1, view.grid.size()))
                                              : Row());
    standards_.push_back({view.name, false, view.weight});
    standards_.push_back({view.name + ".peak", false, 0});
  }
  for (const Index k : all_indices(levels_ ? levels_(good.samples.topRows(1)).cols() : 0)) {
    standards_.push_back({concat("level.", k), true, 0});
  }
  for (Index i = 0; const std::uint64_t print : fingerprints(good.samples)) {
    group_by_fingerprint_.emplace(print, good.classes.groups[i++]);
  }
}

State Bench::state() const {
  State state;
  for (const Gauge& gauge : gauges_) {
    state.put(gauge.inspected().name, Mat(gauge.error_sums()));
  }
  return state;
}

Bench::Found Bench::operator()(const Mat& samples, Indices groups) const {
  constexpr float least_error = 1e-3F; // of the usual one, where a sample is rebuilt exactly
  groups.resize(samples.rows(), Gauge::no_group);
  for (Index i = 0; const std::uint64_t print : fingerprints(samples)) {
    const auto twin = group_by_fingerprint_.find(print);
    groups[i] = twin == group_by_fingerprint_.end() ? groups[i] : twin->second;
    ++i;
  }
  Found all{Mat(samples.rows(), 0), {}};
  for (const Gauge& gauge : gauges_) {
    auto [errors, sizes] = gauge(samples, groups);
    all.measures = hstack(all.measures, Mat(sizes.array().max(least_error).log()));
    all.maps.push_back(std::move(errors));
  }
  if (levels_) {
    all.measures = hstack(all.measures, levels_(samples));
  }
  return all;
}

Mat Bench::joined(const std::vector<Mat>& maps, const Standards& standards) const {
  Mat sum = Mat::Zero(maps.front().rows(), grid().size());
  float weights = std::numeric_limits<float>::min();
  for (std::size_t v = 0; const Gauge& gauge : gauges_) {
    if (const float weight = standards[2 * v].weight;
        v == 0 || (weight > 0 && gauge.grid().size() > 1)) {
      for (Index i = 0; i < sum.rows(); ++i) {
        sum.row(i) += weight * (gauge.grid() == grid()
                                    ? Row(maps[v].row(i))
                                    : resized(&maps[v](i, 0), gauge.grid(), grid()).cwiseMax(0));
      }
      weights += weight;
    }
    ++v;
  }
  return sum / weights;
}

} // namespace vicinal
