#pragma once

#include "numeric/classes.hpp"
#include "numeric/convergence.hpp"

namespace vicinal {

struct LinearSvm {
  /// A row for each class.
  Mat weights;
  Row biases;
  Convergence convergence;
};

/// One class against the rest: min ‖w‖² / 2 + cost · Σ max(0, 1 - y (w·x + b))².
LinearSvm fit_svm(const MatRef& samples, const Classes& classes, float cost);

} // namespace vicinal
