#include "kinds/signal/despiker.hpp"

#include "numeric/curves.hpp"

namespace vicinal {
namespace {

/// How far each value lies from the median of five, over the range of those medians.
Row spike_heights(const Row& signal) {
  const Index size = signal.size();
  if (size < 5) {
    return Row::Zero(size);
  }
  Row padded(size + 4); // mirrored, past the point next to an end, which its spike may cover
  padded << signal[3], signal[2], signal, signal[size - 3], signal[size - 4];
  const auto at = [&](Index k) { return padded.segment(k, size).array(); };
  const Row low = at(0).min(at(1)).max(at(3).min(at(4))); // a sorting network
  const Row high = at(0).max(at(1)).min(at(3).max(at(4)));
  const Row median = low.cwiseMin(high).cwiseMax(low.cwiseMax(high).cwiseMin(signal));
  return (signal - median).cwiseAbs() / std::max(median.maxCoeff() - median.minCoeff(), 1e-30F);
}

} // namespace

Despiker::Despiker(const Mat& references)
    : is_live_((references.array() != 0).colwise().all().cast<float>()) {
  constexpr float least = 0.4F;
  constexpr float most_references = 0.9F;
  constexpr float margin = 1.3F;
  Row tallest(references.rows());
  for (Index i = 0; i < tallest.size(); ++i) {
    tallest[i] = spike_heights(references.row(i)).maxCoeff();
  }
  least_height_ = std::max(least, margin * quantile(tallest, most_references));
}

std::optional<Row> Despiker::operator()(const Row& signal) const {
  constexpr Index shortest_run = 3;
  constexpr float least_deviations = 5; // of the noise, in its medians
  Row mended = signal;
  bool has_dead_band = false;
  for (Index j = 0; j + shortest_run <= signal.size(); ++j) {
    if (signal[j] == 0 && signal.segment(j, shortest_run).isZero(0) &&
        is_live_.segment(j, shortest_run).isOnes(0)) {
      mended.segment(j, shortest_run).setConstant(NAN);
      has_dead_band = true;
    }
  }
  if (mended.array().isNaN().all()) {
    return {};
  }
  const Row whole = interpolated(mended);
  const Row heights = spike_heights(whole);
  const float limit = heights.maxCoeff() > least_height_
                          ? std::max(least_height_, least_deviations * quantile(heights, 0.5F))
                          : INFINITY;
  if (!(heights.maxCoeff() > limit)) {
    return has_dead_band ? std::optional(mended) : std::nullopt;
  }
  // A spike's flank is lower.
  const Row is_spike = (heights.array() > limit).cast<float>();
  const auto is_wrong =
      shifted(is_spike, 1).cwiseMax(shifted(is_spike, -1)).cwiseMax(is_spike).eval();
  const Row bridged =
      interpolated((is_wrong.array() > 0 && heights.array() > limit / 4).select(NAN, whole));
  return mended.array().isNaN().select(mended, bridged);
}

} // namespace vicinal
