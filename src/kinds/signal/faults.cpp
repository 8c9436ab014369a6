#include "kinds/signal/faults.hpp"

#include "kinds/signal/curves.hpp"

namespace vicinal {
namespace {

/// How far each value stands out from those around it, as a share of the range without such values.
Row prominences(const Row& values) {
  const Row medians = running_median(values);
  const float range = medians.maxCoeff() - medians.minCoeff();
  return range > 0 ? Row((values - medians).cwiseAbs() / range) : Row::Zero(values.size());
}

/// About the deviation of the noise, as a share of the range.
float grain(const Row& values) {
  const Index inner = values.size() - 2;
  const float range = values.maxCoeff() - values.minCoeff();
  return inner < 1 || range <= 0
             ? 0
             : 0.6F *
                   quantile((values.head(inner) - 2 * values.segment(1, inner) + values.tail(inner))
                                .cwiseAbs(),
                            0.5F) /
                   range;
}

/// For each value, the length of the run of equal ones that it is in.
Row run_lengths(const Row& values) {
  Row lengths(values.size());
  for (Index first = 0, end = 1; first < values.size(); first = end++) {
    while (end < values.size() && values[end] == values[first]) {
      ++end;
    }
    lengths.segment(first, end - first).setConstant(static_cast<float>(end - first));
  }
  return lengths;
}

/// The greatest within `reach` of each.
Row widened(const Row& values, Index reach) {
  Row result = values;
  for (Index by = 1; by <= reach && by < values.size(); ++by) {
    const Index overlap = values.size() - by;
    result.head(overlap) = result.head(overlap).cwiseMax(values.tail(overlap));
    result.tail(overlap) = result.tail(overlap).cwiseMax(values.head(overlap));
  }
  return result;
}

} // namespace

State FaultFinder::learn(const MatRef& samples, const Classes& classes) {
  Mat peaks(samples.rows(), samples.cols());
  Row levels(samples.rows());
  Row grains(samples.rows());
  for (Index i = 0; i < samples.rows(); ++i) {
    peaks.row(i) = widened(prominences(samples.row(i)), 1);
    levels[i] = run_lengths(samples.row(i)).maxCoeff();
    grains[i] = grain(samples.row(i));
  }
  Row shared = Row::Zero(samples.cols());
  for (const Indices& rows :
       classes.count > 0 ? classes.members() : std::vector(1, all_indices(samples.rows()))) {
    Mat own = take_rows(peaks, rows).transpose();
    for (Index j = 0; j < own.rows() && !rows.empty(); ++j) {
      float* const middle = &own(j, (own.cols() - 1) / 2);
      std::nth_element(&own(j, 0), middle, &own(j, 0) + own.cols());
      shared[j] = std::max(shared[j], *middle);
    }
  }
  const float least = std::clamp(6 * quantile(peaks.rowwise().maxCoeff(), 0.5F), 0.1F, 0.5F);
  State state;
  state.put("spike_limits", Mat((2 * widened(shared, 3)).cwiseMax(least)));
  state.put("longest_level", Mat{{2 * quantile(levels, 0.5F) + 1}});
  state.put("usual_grain", Mat{{quantile(grains, 0.9F)}});
  return state;
}

FaultFinder::FaultFinder(const State& state, Index features)
    : spike_limits_(state.get("spike_limits", 1, features)),
      longest_level_(state.get("longest_level", 1, 1)(0, 0)),
      usual_grain_(state.get("usual_grain", 1, 1)(0, 0)) {}

Row FaultFinder::without_faults(Row values) const {
  const Row runs = run_lengths(values);
  const float top = values.maxCoeff<Eigen::PropagateNumbers>();
  const auto is_top = values.array() == top;
  const bool saturated =
      static_cast<float>(is_top.count()) >= longest_level_ && (is_top && runs.array() > 1).any();
  const Row sound = (runs.array() > longest_level_ || values.array() == (saturated ? top : NAN))
                        .select(NAN, values);
  if (5 * sound.array().isNaN().count() < 3 * values.size()) { // or else being level is its nature
    values = sound;
  }
  const Row whole = interpolated(values);
  const Row heights = prominences(whole);
  const float noisy = 8 * grain(whole);
  const Row spikes = (heights.array() > spike_limits_.array().max(noisy)).cast<float>();
  // A spike has flanks, and lifts the medians around it.
  return (widened(spikes, 1).array() > 0 && heights.array() > std::max(0.05F, noisy / 2))
      .select(NAN, values);
}

float FaultFinder::noise(const Row& values) const {
  return std::clamp(std::log((grain(values) + 1e-5F) / (1.3F * usual_grain_ + 1e-5F)) / 2, 0.0F,
                    1.0F);
}

} // namespace vicinal
