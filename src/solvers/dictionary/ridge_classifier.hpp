#pragma once

#include "numeric/classes.hpp"
#include "numeric/convergence.hpp"

namespace vicinal {

struct RidgeClassifier {
  /// A row for each atom and a column for each class.
  Mat weights;
  Convergence convergence;
};

/// Equation 7: min ‖L - X V‖² + ridge · ‖V‖², for the codes X and one-hot labels L. Conjugate
/// gradients on the sparse codes need no atoms × atoms matrix.
RidgeClassifier fit_ridge_classifier(const Codes& codes, const Classes& classes, float ridge,
                                     int max_steps);

} // namespace vicinal
