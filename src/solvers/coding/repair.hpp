#pragma once

#include "numeric/random.hpp"

namespace vicinal {

/// One low-rank description of all classes together, since a class of a few samples is too small
/// to show its own errors. It is used at ranks 1, 2, 4 ..., so that the grossest errors are gone
/// before a basis rich enough to fit them is tried.
struct PooledBasis {
  /// Orthonormal rows, strongest first.
  Mat axes;
  /// For each rank and feature, the usual deviation of a unit-length sample from its projection.
  Mat deviations;

  /// The number of rows of `deviations` that goes with that many axes.
  static Index levels(Index axes);
};

/// Learns the basis from samples that are taken to be sound.
PooledBasis learn_basis(const MatRef& samples, Random random);

/// Samples with gross errors replaced, by a basis that is learned as the errors come out.
Mat repair_together(const MatRef& samples, float threshold, Random random);

struct Repaired {
  Mat samples;
  /// The values that were replaced.
  Mask suspect;
};

/// Replaces NaNs, and values more than `threshold` usual deviations from the basis.
Repaired repair_against(const PooledBasis& basis, const MatRef& samples, float threshold);

/// Replaces the `suspect` values by their `estimates`, but only where those too are far from them.
Mat confirm_errors(const MatRef& samples, const Mat& estimates, const Mask& suspect,
                   const PooledBasis& basis, float threshold);

} // namespace vicinal
