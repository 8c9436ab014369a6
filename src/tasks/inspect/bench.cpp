#include "tasks/inspect/bench.hpp"

#include "base/message.hpp"
#include "numeric/plane.hpp"
#include "pipeline/selection/groups.hpp"

namespace vicinal {

Bench::Bench(Checklist checklist, const Examples& good, const State& known)
    : levels_(std::move(checklist.levels)) {
  // As logarithms. A view that only helps a better one is to raise an alarm for gross faults alone.
  constexpr float slack_of_levels = 0.04F;
  constexpr float slack_of_errors = 0.3F;
  constexpr float slack_of_helpers = 0.6F;
  for (const Inspected& view : checklist.views) {
    const State learned = known.within(view.name + "/");
    if (!gauges_.empty() && learned.arrays().empty() && !known.arrays().empty()) {
      continue;
    }
    gauges_.emplace_back(view,
                         MatrixView{good.samples.data(), good.samples.rows(), good.samples.cols()},
                         good.classes.groups, learned);
    const float slack = view.weight > 0 && view.weight < 1 ? slack_of_helpers : slack_of_errors;
    standards_.push_back({view.name, false, view.weight, slack});
    standards_.push_back({view.name + ".peak", false, 0, slack});
  }
  for (const Index k : all_indices(levels_ ? levels_(good.samples.topRows(1)).cols() : 0)) {
    standards_.push_back({concat("level.", k), true, 0, slack_of_levels});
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
  Mat usual = Mat::Constant(count, grid.size(), std::numeric_limits<float>::min());
  float limits = 0;
  float units = std::numeric_limits<float>::min();
  for (Index v = 0; const Gauge& gauge : gauges_) {
    const float weight = v == 0 || gauge.grid().size() > 1 ? standards[2 * v].weight : 0;
    const Standard& peak = standards[2 * v + 1];
    // Each counts as a share of its usual peak, or the view with the longest tail would decide.
    const float unit = weight * std::exp(-2 * peak.middle);
    for (Index i = 0; weight > 0 && i < count; ++i) {
      const float* map = &found.maps[v](i, 0);
      const Row errors =
          gauge.grid() == grid ? Row(Row::Map(map, grid.size())) : resized(map, gauge.grid(), grid);
      const Row shares =
          unit * ((errors.array().max(1.0F).log() - peak.middle) / peak.spread - rare).max(1.0F);
      squares.row(i) += shares.cwiseProduct(errors.cwiseAbs2());
      usual.row(i) += shares;
    }
    limits += weight * std::exp(2 * rare * peak.spread);
    units += unit;
    ++v;
  }
  return {squares.cwiseQuotient(usual).cwiseSqrt(), std::sqrt(limits / units)};
}

} // namespace vicinal
