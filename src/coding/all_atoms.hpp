#pragma once

#include "numeric/convergence.hpp"
#include "numeric/matrix.hpp"

namespace vicinal {

/// Codes over every atom, with a sparse error term (equation 5):
///
///     min ‖l ⊙ x‖² + β ‖e‖₁   such that  y = x D + e
///
/// ADMM splits x = z and puts the weights l on z. The x step then needs only (D Dᵀ + η I)⁻¹, which
/// all samples share, so that a sweep over a batch is three matrix products.
class AllAtomsCoder {
public:
  /// The shared inverse holds atoms² values.
  static constexpr Index most_atoms = 5000;

  struct Result {
    Mat codes;
    Convergence convergence;
  };

  /// The atoms are borrowed.
  AllAtomsCoder(const Mat& atoms, float beta, int max_sweeps, float tolerance = 0.02F);

  /// `penalties` holds l² for each sample and atom. Each sample stops on its own.
  [[nodiscard]] Result code(const View& samples, const View& penalties) const;

private:
  const Mat& atoms_;
  Mat inverse_;
  float beta_;
  int max_sweeps_;
  float tolerance_;
};

} // namespace vicinal
