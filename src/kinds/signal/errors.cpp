#include "kinds/signal/errors.hpp"

#include "numeric/plane.hpp"
#include "numeric/curves.hpp"

namespace vicinal {
namespace {

Row derivative(const Row& values) { return (shifted(values, 1) - shifted(values, -1)) / 2; }

} // namespace

ErrorModel signal_errors(Index points) {
  const auto size = static_cast<float>(points);
  const Row ramp = Row::LinSpaced(points, -1, 1);
  const Mat waves = fading_waves(points, 12);
  const auto nuisances = [=, smooth = Taps::gaussian(points, points, 1)](const Row& clean) {
    const Row slope = derivative(smooth(clean));
    return std::vector<Nuisance>{{vstack(waves, ramp), 2e-3 / size},
                                 {waves.middleRows(1, 6) * clean.asDiagonal(), 2e-3},
                                 {vstack(slope, slope.cwiseProduct(ramp)), std::pow(size / 300, 2)},
                                 {derivative(slope), 1}};
  };
  return {.pool = Taps::gaussian(points, points, 1 + size / 300),
          .nuisances = nuisances,
          .shortlist = 40,
          .sweeps = 5,
          .own_share = 0.67F,
          .cut = 2.6F,
          .by_value = 1};
}

Row without_errors(const Row& signal, const Row& fit, const Row& weights, float least) {
  const Row offsets = signal - fit;
  const Row wrong = (weights.array() < 0.3F).cast<float>();
  // An error has flanks.
  const Row widened = wrong.cwiseMax(shifted(wrong, 1)).cwiseMax(shifted(wrong, -1));
  const auto stays =
      widened.array() == 0 || offsets.array().abs() < least * (fit.maxCoeff() - fit.minCoeff());
  const Row sound = (widened.array() == 0).cast<float>();
  const Taps smooth = Taps::gaussian(signal.size(), signal.size(), 2);
  const Row nearby =
      smooth((sound.array() > 0).select(offsets, 0)).array() / (smooth(sound).array() + 0.05F);
  return stays.select(signal, fit + nearby);
}

} // namespace vicinal
