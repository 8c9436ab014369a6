#pragma once

#include "numeric/matrix.hpp"

namespace vicinal {

/// The squares of the locality adaptor l = exp(u / σ) of equation 3. To free σ from the data's
/// scale, u runs from 0 at the nearest of these atoms to 1 at their mean distance.
inline Row locality_penalties(const Row& squared_distances, float sigma) {
  constexpr float largest_exponent = 20;
  Row beyond_nearest = squared_distances.cwiseSqrt();
  beyond_nearest.array() -= beyond_nearest.minCoeff();
  const float unit = std::max(beyond_nearest.mean() * sigma, 1e-20F);
  return (2 / unit * beyond_nearest.array()).min(largest_exponent).exp();
}

} // namespace vicinal
