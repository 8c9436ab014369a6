#pragma once

#include "solvers/coding/admm.hpp"
#include "solvers/dictionary/dictionary.hpp"

// The two steps of FDDL, which lower
//
//     (‖Y - X D‖² + Σ ‖Yᵢ - Xᵢⁱ Dᵢ‖² + Σ ‖Xᵢʲ Dⱼ‖²) / 2 + λ₁ ‖X‖₁ + λ₂ (tr S_W - tr S_B + ‖X‖²) / 2
//
// where Xᵢʲ is class i's codes on the atoms of a class j ≠ i.
namespace vicinal {

struct FisherPenalty {
  float sparsity; // λ₁
  float fisher;   // λ₂
};

/// The Fisher term's concave part is replaced by its tangent at the `previous` codes, which may be
/// empty. That leaves one lasso for all samples, whose solution cannot raise the objective.
DenseCodes fisher_codes(const Dictionary& dictionary, const MatRef& samples, const Classes& classes,
                        const Mat& previous, FisherPenalty penalty, Stopping stopping);

void fisher_atoms(Dictionary& dictionary, const MatRef& samples, const Classes& classes, Mat codes);

} // namespace vicinal
