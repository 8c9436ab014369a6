#pragma once

#include "solvers/dictionary/dictionary.hpp"

namespace vicinal {

struct PairWeights {
  float tau;
  float lambda;
  float ridge;
};

/// Projective dictionary pair learning. For each class, over atoms of length at most 1, it lowers
///
///     ‖Y - A D‖² + τ ‖Y Pᵀ - A‖² + λ ‖Y_others Pᵀ‖² + ridge · ‖P‖²
///
/// Improves the atoms D in place, and returns the analysis dictionary P, a row for each atom.
Mat learn_pairs(Dictionary& dictionary, const MatRef& samples, const Classes& classes,
                PairWeights weights, int rounds);

} // namespace vicinal
