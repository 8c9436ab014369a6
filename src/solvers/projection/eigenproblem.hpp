#pragma once

#include "numeric/blas.hpp"
#include "solvers/projection/graph.hpp"

namespace vicinal {

/// Centred samples in the basis of their principal axes, where no matrix is larger than their rank.
struct Reduced {
  explicit Reduced(const MatRef& samples);

  /// Zᵀ W Z
  [[nodiscard]] MatD form(const Graph& weights) const;
  /// Zᵀ Z
  [[nodiscard]] MatD scatter() const { return basis.values.asDiagonal(); }

  Row mean;
  Spectrum<double> basis;
  MatD z;
  /// Z in single precision, for neighbour searches.
  Mat points;
};

/// A method's two matrices: it seeks the u with the largest uᵀ A u / uᵀ B u. Matrices smaller
/// than the rank stand for the leading principal axes.
struct Pencil {
  MatD a;
  /// Empty for the identity.
  MatD b = {};
};

/// Solves A u = λ (B + shrinkage · mean eigenvalue of B) u, for every u.
Spectrum<double> solve_pencil(const Pencil& pencil, double shrinkage);

/// The first solutions as unit-length axes in the samples' own space, with fixed signs.
Mat leading_axes(const Reduced& data, const Spectrum<double>& solutions, Index count);

} // namespace vicinal
