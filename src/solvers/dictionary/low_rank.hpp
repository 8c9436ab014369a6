#pragma once

#include "numeric/convergence.hpp"
#include "numeric/matrix.hpp"

namespace vicinal {

/// One class's dictionary step, with the codes fixed (equations 1 and 4):
///
///     min α ‖D‖_* + ‖E‖₁ / √d + tr(Dᵀ Q D)   such that  Y = A D + E
///
/// It is convex, unlike the paper's, which also moves A and rescales the atoms as it goes.
struct LowRankProblem {
  MatRef samples; // Y
  Mat codes;      // A, the class's codes on its own atoms. Empty for the identity.
  Mat penalty;    // Q = γ OᵀO, for the other classes' codes O on these atoms. May be empty.
  float alpha;
  int max_sweeps;
  float tolerance = 1e-3F;
  float growth = 1.3F; // of the penalty μ in each sweep; nearer 1 is slower and more exact
};

/// Improves `atoms` in place, by the augmented Lagrangian method with J = D.
Convergence solve_low_rank(const LowRankProblem& problem, Mat& atoms);

} // namespace vicinal
