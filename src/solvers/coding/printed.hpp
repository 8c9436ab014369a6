#pragma once

#include "numeric/convergence.hpp"
#include "numeric/matrix.hpp"

#include <functional>

namespace vicinal {

struct Coded {
  Codes codes;
  Convergence convergence;
};

/// The paper's Algorithm 2.4: an augmented Lagrangian loop around `llc`, which finds neighbours
/// anew in every sweep.
Coded printed_codes(const MatRef& samples, const MatRef& atoms,
                    const std::function<Codes(const MatRef&)>& llc, float beta, int max_sweeps);

} // namespace vicinal
