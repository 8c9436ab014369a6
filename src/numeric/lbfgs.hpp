#pragma once

#include "numeric/convergence.hpp"
#include "numeric/matrix.hpp"

#include <functional>

namespace vicinal {

/// Returns the value at a point, and writes the gradient, which already has the point's size.
using Objective = std::function<double(const Row& point, Row& gradient)>;

/// L-BFGS with a backtracking line search. It has converged when the gradient has shrunk by
/// `tolerance`, or rounding allows no further descent.
Convergence minimise(const Objective& objective, Row& point, int max_steps, float tolerance);

} // namespace vicinal
