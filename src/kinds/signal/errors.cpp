#include "kinds/signal/errors.hpp"

#include "numeric/curves.hpp"
#include "numeric/plane.hpp"

namespace vicinal {
namespace {

Row derivative(const Row& values) { return (shifted(values, 1) - shifted(values, -1)) / 2; }

} // namespace

ErrorModel signal_errors(Index points) {
  // Empirical constants. The variances are only first guesses, which the fit revises. More waves
  // would follow narrower humps, and so remove real peaks.
  constexpr Index baseline_waves = 12;
  constexpr Index gain_waves = 6;
  constexpr double drift = 2e-3; // of the signal's energy, for the baseline and for the gain
  constexpr float points_per_shift = 300; // a usual shift, and an error's width, grow with the size
  const auto size = static_cast<float>(points);
  const Row ramp = Row::LinSpaced(points, -1, 1);
  const Mat waves = fading_waves(points, baseline_waves);
  const auto nuisances = [=, smooth = Taps::gaussian(points, points, 1)](const Row& clean) {
    const Row slope = derivative(smooth(clean));
    return std::vector<Nuisance>{
        {vstack(waves, ramp), drift / size},
        {waves.middleRows(1, gain_waves) * clean.asDiagonal(), drift},
        {vstack(slope, slope.cwiseProduct(ramp)), std::pow(size / points_per_shift, 2)},
        {derivative(slope), 1}};
  };
  return {.pool = Taps::gaussian(points, points, 1 + size / points_per_shift),
          .nuisances = nuisances,
          .shortlist = 40,
          .sweeps = 5,
          .own_share = 0.67F,
          .cut = 2.6F,
          .by_value = 1};
}

Row without_errors(const Row& signal, const Row& fit, const Row& weights, float least) {
  constexpr float least_weight = 0.3F;   // under even odds, so that a doubtful value stays
  constexpr float least_support = 0.05F; // far from sound values, the bend fades to 0
  const Row offsets = signal - fit;
  const Row wrong = (weights.array() < least_weight).cast<float>();
  // An error has flanks.
  const Row widened = wrong.cwiseMax(shifted(wrong, 1)).cwiseMax(shifted(wrong, -1));
  const auto stays =
      widened.array() == 0 || offsets.array().abs() < least * (fit.maxCoeff() - fit.minCoeff());
  const Row sound = (widened.array() == 0).cast<float>();
  const Taps smooth = Taps::gaussian(signal.size(), signal.size(), 2);
  const Row nearby = smooth((sound.array() > 0).select(offsets, 0)).array() /
                     (smooth(sound).array() + least_support);
  return stays.select(signal, fit + nearby);
}

Row with_own_bands(const Row& given, Row repaired, const Mat& classmates, float peak_width) {
  // A spike on a band is far narrower than it, so it is not alike, or its repair is far more so.
  constexpr float least_likeness = 0.6F;
  constexpr float clear_gain = 0.2F;
  constexpr float least_height = 14; // in a classmate's usual steps; its noise spans about 8
  const Index size = given.size();
  const auto reach = static_cast<Index>(std::ceil(2 * peak_width)) + 1;
  const Row whole = interpolated(given);
  const Mat steps = derivatives(classmates).cwiseAbs();
  Row noises(classmates.rows());
  for (Index k = 0; k < noises.size(); ++k) {
    noises[k] = quantile(steps.row(k), 0.5F);
  }
  const auto above_line = [](const Row& part) {
    const Row ramp = Row::LinSpaced(part.size(), -1, 1).normalized();
    return Row((part - part.dot(ramp) * ramp).array() - part.mean());
  };
  const Row cleaned = repaired;
  const auto is_shared = [&](Index first, Index count) {
    const Row own = above_line(whole.segment(first, count)).stableNormalized();
    const Row rival = above_line(cleaned.segment(first, count)).stableNormalized();
    float likeness = 0;
    float rivals_likeness = 0;
    for (Index k = 0; k < classmates.rows(); ++k) {
      for (Index start = std::max<Index>(first - reach, 0);
           start <= std::min(first + reach, size - count); ++start) {
        const Row other = above_line(classmates.row(k).segment(start, count));
        if (other.maxCoeff() - other.minCoeff() > least_height * noises[k]) {
          likeness = std::max(likeness, other.stableNormalized().dot(own));
          rivals_likeness = std::max(rivals_likeness, other.stableNormalized().dot(rival));
        }
      }
    }
    return likeness > std::max(least_likeness, rivals_likeness - clear_gain);
  };
  const auto is_changed = [&](Index j) { return j < size && repaired[j] != given[j]; };
  for (Index first = 0, end = 0; first < size; first = end + 1) {
    Index level = 0; // a detector that is full or dead repeats its value
    for (end = first; is_changed(end); ++end) {
      level += end > first && given[end] == given[end - 1] ? 1 : 0;
    }
    const Index from = std::max<Index>(first - reach, 0);
    const auto run = given.segment(first, end - first);
    if (end > first && 3 * level < end - first && !run.hasNaN() &&
        is_shared(from, std::min(end + reach, size) - from)) {
      repaired.segment(first, end - first) = run;
    }
  }
  return repaired;
}

} // namespace vicinal
