#pragma once

#include "numeric/classes.hpp"

namespace vicinal {

/// The unit-length axes of shrinkage LDA, at most classes - 1. The between-class scatter has low
/// rank, so one Cholesky factorisation replaces the general solver's two eigenproblems.
Mat discriminant_axes(const View& samples, const Classes& classes, float shrinkage);

} // namespace vicinal
