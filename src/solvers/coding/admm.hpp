#pragma once

#include "numeric/convergence.hpp"
#include "numeric/ridge.hpp"

// Coding over every atom. ADMM splits x = z and puts the penalty on z. The x step then needs only
// (D Dᵀ + η I)⁻¹, which all samples share, so a sweep over a batch is a few matrix products.
// Each sample stops on its own.
namespace vicinal {

struct DenseCodes {
  Mat codes;
  Convergence convergence;
};

struct Stopping {
  int max_sweeps;
  float tolerance = 0.02F;
};

/// min x G xᵀ / 2 - x · b + λ ‖x‖₁. With G = D Dᵀ and b = y Dᵀ, that is the lasso.
class LassoCoder {
public:
  static LassoCoder of_atoms(const Mat& atoms, float sparsity, Stopping stopping);
  static LassoCoder of_gram(const Mat& gram, float sparsity, Stopping stopping);

  /// A row of b for each sample. With `weights` of that size, the penalty is λ ‖w ⊙ x‖₁.
  [[nodiscard]] DenseCodes code(const MatRef& correlations, const Mat& weights = {}) const;

private:
  LassoCoder(RidgeInverse inverse, float sparsity, Stopping stopping)
      : inverse_(std::move(inverse)), sparsity_(sparsity), stopping_(stopping) {}

  RidgeInverse inverse_;
  float sparsity_;
  Stopping stopping_;
};

/// min penalty(x) + β ‖e‖₁ such that y = x D + e. The atoms are borrowed.
class RobustCoder {
public:
  RobustCoder(const Mat& atoms, float beta, Stopping stopping);

  /// The penalty is ‖l ⊙ x‖² (equation 5). `penalties` holds l² for each sample and atom.
  [[nodiscard]] DenseCodes local_codes(const MatRef& samples, const MatRef& penalties) const;
  /// The penalty is ‖x‖₁.
  [[nodiscard]] DenseCodes sparse_codes(const MatRef& samples) const;

private:
  [[nodiscard]] DenseCodes code(const MatRef& samples, const MatRef& penalties,
                                float sparsity) const;

  const Mat& atoms_;
  RidgeInverse inverse_;
  float beta_;
  Stopping stopping_;
};

} // namespace vicinal
