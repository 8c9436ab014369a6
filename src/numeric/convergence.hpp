#pragma once

#include <algorithm>

namespace vicinal {

/// How an iterative solver ended.
struct Convergence {
  bool converged = true;
  int iterations = 0;

  /// Keeps the worse of two runs.
  void merge(const Convergence& other) {
    converged = converged && other.converged;
    iterations = std::max(iterations, other.iterations);
  }
};

} // namespace vicinal
