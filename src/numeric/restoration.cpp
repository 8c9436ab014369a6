// Takes clicks, clipping and dropouts out of a recording.
#include "numeric/blas.hpp"
#include "numeric/power_spectra.hpp"

namespace vicinal {
namespace {

constexpr Index predictor_order = 12;

/// Without NaNs, and without runs of one value inside its range, where the signal was lost.
Row without_dropouts(const Row& signal) {
  constexpr Index shortest = 12;
  const float low = signal.minCoeff<Eigen::PropagateNumbers>();
  const float high = signal.maxCoeff<Eigen::PropagateNumbers>();
  Row kept(signal.size());
  Index count = 0;
  Index silent = 0;
  for (Index first = 0, end = 1; first < signal.size(); first = end++) {
    const float value = signal[first];
    while (end < signal.size() && signal[end] == value) {
      ++end;
    }
    if (!std::isnan(value) &&
        (end - first < shortest || (value != 0 && (value == low || value == high)))) {
      count = std::fill_n(kept.data() + count, end - first, value) - kept.data();
    } else if (value == 0) {
      silent += end - first;
    }
  }
  // Zeros may be padding. Otherwise, a sensor that fails for so long is at fault itself.
  return count > signal.size() / 8 && 3 * (count + silent) > 2 * signal.size()
             ? Row(kept.head(count))
             : Row(signal.array().isNaN().select(0, signal));
}

/// The taps that give how far a point lies from what its neighbours on both sides predict.
Row surprise_taps(const Row& signal) {
  constexpr Index order = predictor_order;
  constexpr double noise = 1e-5; // keeps the predictor stable
  RowD lags(order + 1);
  for (Index k = 0; k <= order; ++k) {
    lags[k] = signal.head(signal.size() - k).dot(signal.tail(signal.size() - k));
  }
  const MatD toeplitz =
      MatD::NullaryExpr(order, order, [&](Index i, Index j) { return lags[std::abs(i - j)]; });
  RowD errors(order + 1);
  errors << 1, -Cholesky<double>(toeplitz, noise * lags[0] + 1e-30).solve(lags.tail(order));
  Row taps(2 * order + 1);
  for (Index k = 0; k <= order; ++k) {
    taps[order - k] = taps[order + k] = static_cast<float>(
        errors.head(order + 1 - k).dot(errors.tail(order + 1 - k)) / errors.squaredNorm());
  }
  return taps;
}

VICINAL_VECTORISED void filter_by(const float* taps, const float* padded, Index size,
                                  float* __restrict out) {
  for (Index k = 0; k <= 2 * predictor_order; ++k) {
    for (Index j = 0; j < size; ++j) {
      out[j] += taps[k] * padded[j + k];
    }
  }
}

/// The points that surprise most among their neighbours, and far more than those about them do.
Indices clicks_in(const Row& padded, const Row& taps) {
  constexpr Index block = 64;
  constexpr float times_usual = 20;
  const Index size = padded.size() - 2 * predictor_order;
  Row surprises = Row::Zero(size);
  filter_by(taps.data(), padded.data(), size, surprises.data());
  surprises = surprises.cwiseAbs();
  const float everywhere =
      quantile(surprises(Eigen::seq(0, size - 1, 1 + size / 200)).eval(), 0.5F);
  Indices clicks;
  for (Index first = 0; first < size; first += block) {
    const auto own = surprises.segment(first, std::min(block, size - first));
    if (own.maxCoeff() <= times_usual * everywhere) {
      continue;
    }
    const Index wide =
        std::clamp<Index>(first - block / 2, 0, std::max<Index>(size - 2 * block, 0));
    const float usual =
        std::max(quantile(surprises.segment(wide, std::min(2 * block, size)), 0.5F), everywhere);
    for (Index j = first; j < first + own.size(); ++j) {
      const Index from = std::max<Index>(j - predictor_order / 2, 0);
      if (surprises[j] > times_usual * usual &&
          surprises[j] ==
              surprises.segment(from, std::min(predictor_order + 1, size - from)).maxCoeff()) {
        clicks.push_back(j);
      }
    }
  }
  return clicks;
}

/// The points at either end of the range, if they are too many for chance.
Indices clipped_in(const Row& signal) {
  constexpr Index fewest = 4;
  Indices clipped;
  for (const float end : {signal.minCoeff(), signal.maxCoeff()}) {
    const Index count = (signal.array() == end).count();
    for (Index j = 0; count >= fewest && 3 * count < signal.size() && j < signal.size(); ++j) {
      clipped.insert(clipped.end(), signal[j] == end ? 1 : 0, j);
    }
  }
  return clipped;
}

} // namespace

std::pair<Row, float> restored_signal(const Row& given) {
  constexpr Index order = predictor_order;
  constexpr int most_rounds = 5;
  constexpr int sweeps = 8;
  constexpr float loudest = 8; // times the mean size: a click must not shape the predictor
  const Row whole = without_dropouts(given);
  const auto mean = static_cast<float>(whole.cast<double>().mean());
  const Row centred = whole.array() - mean;
  const float size = static_cast<float>(centred.cast<double>().cwiseAbs().mean());
  if (whole.size() < 4 * order || whole.minCoeff() == whole.maxCoeff() || !std::isnormal(size)) {
    return {whole.minCoeff() == whole.maxCoeff() ? Row::Zero(whole.size()) : centred, mean};
  }
  Row padded = Row::Zero(whole.size() + 2 * order);
  auto signal = padded.segment(order, whole.size());
  signal = centred / size;
  const Indices clipped = clipped_in(whole);
  Indices clicks;
  for (int round = 0; round < most_rounds; ++round) {
    const Row taps =
        surprise_taps(round > 0 ? Row(signal) : Row(signal.cwiseMin(loudest).cwiseMax(-loudest)));
    const auto surprise = [&](Index j) { return taps.dot(padded.segment(j, taps.size())); };
    Indices found = clicks_in(padded, taps);
    // The ends only seem to jump, and a clipped point is dealt with below.
    std::erase_if(found, [&](Index j) {
      return (j < order || j >= whole.size() - order) && std::abs(signal[j]) < loudest / 2;
    });
    if (found.empty() && clipped.empty()) {
      break;
    }
    for (const Index j : found) { // a click may be a few points wide
      for (Index k = std::max<Index>(j - 1, 0); k <= std::min(j + 1, whole.size() - 1); ++k) {
        clicks.push_back(k);
      }
    }
    std::ranges::sort(clicks);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (const Index j : clicks) {
        signal[j] -= surprise(j);
      }
      for (const Index j : clipped) { // it lay past the limit
        const float limit = centred[j] / size;
        const float value = signal[j] - surprise(j);
        signal[j] = std::ranges::binary_search(clicks, j) || std::abs(value) > std::abs(limit)
                        ? value
                        : limit;
      }
    }
  }
  return {size * (signal.array() - signal.mean()), mean + size * signal.mean()};
}

} // namespace vicinal
