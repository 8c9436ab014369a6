#pragma once

#include "numeric/convergence.hpp"
#include "numeric/matrix.hpp"

namespace vicinal {

/// Low-rank representation (Liu, Lin and Yu 2010) of the rows X by themselves:
///
///     min ‖Z‖_* + λ Σ ‖eᵢ‖   such that  X = Z X + E
///
/// At the optimum the nuclear norm acts on each row of Z as one fixed quadratic form. So the rows
/// part, and a new sample is coded just as the old ones were.
struct Representation {
  /// Orthonormal rows that diagonalise that form, and its value along each.
  Mat axes;
  Row costs;
  /// For each axis, the code that rebuilds it.
  Mat codes;

  /// Uses up to `rank` principal axes of the samples; the rest of each is error.
  static std::pair<Representation, Convergence> learn(const MatRef& samples, float error_weight,
                                                      Index rank, int max_sweeps);

  /// A column for each of the samples that it learned from.
  [[nodiscard]] Mat code(const MatRef& samples, float error_weight) const;
};

} // namespace vicinal
