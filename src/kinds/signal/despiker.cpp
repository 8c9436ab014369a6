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

/// With straight lines through the points whose `heights` pass the limit, and through their flanks.
Row bridged(const Row& signal, const Row& heights, float limit) {
  const Row is_spike = (heights.array() > limit).cast<float>();
  const Row is_near = shifted(is_spike, 1).cwiseMax(shifted(is_spike, -1)).cwiseMax(is_spike);
  return interpolated((is_near.array() > 0 && heights.array() > limit / 4).select(NAN, signal));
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
  Row cleaned = signal;
  bool has_dead_band = false;
  for (Index j = 0; j + shortest_run <= signal.size(); ++j) {
    if (signal[j] == 0 && signal.segment(j, shortest_run).isZero(0) &&
        is_live_.segment(j, shortest_run).isOnes(0)) {
      cleaned.segment(j, shortest_run).setConstant(NAN);
      has_dead_band = true;
    }
  }
  if (cleaned.array().isNaN().all()) {
    return {};
  }
  const Row whole = interpolated(cleaned);
  const Row heights = spike_heights(whole);
  const float limit = heights.maxCoeff() > least_height_
                          ? std::max(least_height_, least_deviations * quantile(heights, 0.5F))
                          : INFINITY;
  if (!(heights.maxCoeff() > limit)) {
    return has_dead_band ? std::optional(cleaned) : std::nullopt;
  }
  return cleaned.array().isNaN().select(cleaned, bridged(whole, heights, limit));
}

std::optional<Mat> without_stray_spikes(const MatRef& signals, const Classes& classes) {
  constexpr float tall = 1;        // times the range that is left without it
  constexpr Index most_points = 8; // more are the signal's nature
  Mat cleaned = signals;
  Row spiked = Row::Zero(classes.count);
  for (Index c = 0; const Indices& members : classes.members()) {
    Mat heights(std::ssize(members), signals.cols());
    for (Index k = 0; k < heights.rows(); ++k) {
      heights.row(k) = spike_heights(signals.row(members[k]));
    }
    // A real peak shows in most classmates, if lower.
    const Mat shown = (heights.array() > tall / 4).cast<float>();
    Mat near = shown;
    for (auto row : near.rowwise()) {
      row = shifted(row, 1).cwiseMax(shifted(row, -1)).cwiseMax(row).eval();
    }
    const Row counts = near.colwise().sum();
    const float most_chance = 1 + static_cast<float>(heights.rows() - 1) / 3;
    for (Index k = 0; k < heights.rows() && heights.rows() > 1; ++k) {
      const Row stray = (counts.array() > most_chance).select(0, heights.row(k));
      if (stray.maxCoeff() > tall && shown.row(k).sum() <= most_points) {
        cleaned.row(members[k]) = bridged(signals.row(members[k]), stray, tall);
        ++spiked[c];
      }
    }
    ++c;
  }
  // Spikes that one class alone has may be what marks it.
  return (spiked.array() > 0).count() > 1 && !classes.differ_in(spiked) ? std::optional(cleaned)
                                                                        : std::nullopt;
}

} // namespace vicinal
