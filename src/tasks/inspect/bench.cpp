#include "tasks/inspect/bench.hpp"

#include "base/message.hpp"
#include "numeric/plane.hpp"
#include "pipeline/selection/groups.hpp"

namespace vicinal {

Bench::Bench(Checklist checklist, const Examples& good, const State& known)
    : levels_(std::move(checklist.levels)) {
  for (const Inspected& view : checklist.views) {
    const State learned = known.within(view.name + "/");
    if (!gauges_.empty() && learned.arrays().empty() && !known.arrays().empty()) {
      continue;
    }
    gauges_.emplace_back(view,
                         MatrixView{good.samples.data(), good.samples.rows(), good.samples.cols()},
                         good.classes.groups, learned);
    standards_.push_back({view.name, false, view.weight});
    standards_.push_back({view.name + ".peak", false, 0});
  }
  for (const Index k : all_indices(levels_ ? levels_(good.samples.topRows(1)).cols() : 0)) {
    standards_.push_back({concat("level.", k), true, 0});
  }
  for (Index i = 0; const std::uint64_t print : fingerprints(good.samples)) {
    twins_.emplace(print, Gauge::Kinship{good.classes.groups[i], i});
    ++i;
  }
}

State Bench::state() const {
  State state;
  for (const Gauge& gauge : gauges_) {
    state.add(gauge.learned(), gauge.inspected().name + "/");
  }
  return state;
}

Bench::Found Bench::operator()(const Mat& samples,
                               const std::vector<std::optional<Index>>& groups) const {
  constexpr float least_error = 1e-3F; // of the usual one, where a sample is rebuilt exactly
  std::vector<Gauge::Kinship> kinships;
  for (const std::uint64_t print : fingerprints(samples)) {
    const auto twin = twins_.find(print);
    kinships.push_back(
        twin != twins_.end()
            ? twin->second
            : Gauge::Kinship{groups.empty() ? std::nullopt : groups[kinships.size()]});
  }
  Found all{Mat(samples.rows(), 0), {}};
  for (const Gauge& gauge : gauges_) {
    auto [errors, sizes] = gauge(samples, kinships);
    all.measures = hstack(all.measures, Mat(sizes.array().max(least_error).log()));
    all.maps.push_back(std::move(errors));
  }
  if (levels_) {
    all.measures = hstack(all.measures, levels_(samples));
  }
  return all;
}

ImageShape Bench::grid(const Standards& standards, float least_weight) const {
  ImageShape finest = gauges_.front().grid();
  for (std::size_t v = 0; const Gauge& gauge : gauges_) {
    if (standards[2 * v++].weight >= least_weight && gauge.grid().size() > finest.size()) {
      finest = gauge.grid();
    }
  }
  return finest;
}

Bench::Maps Bench::joined(const Found& found, const Standards& standards,
                          const ImageShape& grid) const {
  constexpr float rare = 3; // in spreads
  const Index count = found.measures.rows();
  Mat squares = Mat::Zero(count, grid.size());
  Row limits = Row::Zero(count);
  Row usual = Row::Constant(count, std::numeric_limits<float>::min());
  for (Index v = 0; const Gauge& gauge : gauges_) {
    const float weight = v == 0 || gauge.grid().size() > 1 ? standards[2 * v].weight : 0;
    const Standard& peak = standards[2 * v + 1];
    for (Index i = 0; weight > 0 && i < count; ++i) {
      const float excess = (found.measures(i, 2 * v + 1) - peak.middle) / peak.spread;
      const float share = weight * std::max(excess - rare, 1.0F);
      const float* map = &found.maps[v](i, 0);
      const Row errors =
          gauge.grid() == grid ? Row(Row::Map(map, grid.size())) : resized(map, gauge.grid(), grid);
      // Each counts as a share of its usual peak, or the view with the longest tail would decide.
      squares.row(i) += share * (errors / std::exp(peak.middle)).cwiseAbs2();
      limits[i] += share * std::exp(2 * rare * peak.spread);
      usual[i] += share * std::exp(-2 * peak.middle);
    }
    ++v;
  }
  return {(usual.cwiseInverse().asDiagonal() * squares).cwiseSqrt(),
          limits.cwiseQuotient(usual).cwiseSqrt()};
}

} // namespace vicinal
