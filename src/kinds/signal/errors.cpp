#include "kinds/signal/errors.hpp"

#include "numeric/curves.hpp"
#include "numeric/plane.hpp"

namespace vicinal {
namespace {

Row derivative(const Row& values) { return (shifted(values, 1) - shifted(values, -1)) / 2; }

} // namespace

ErrorModel signal_errors(Index points) {
  // These are empirical. The variances are only first guesses, which the fit revises.
  constexpr Index baseline_waves = 12, gain_waves = 6; // more follow narrower humps, and real peaks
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

} // namespace vicinal
