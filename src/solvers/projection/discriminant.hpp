#pragma once

#include "numeric/classes.hpp"
#include "numeric/random.hpp"

namespace vicinal {

/// The unit-length axes of shrinkage LDA, at most classes - 1. The between-class scatter has low
/// rank, so one Cholesky factorisation replaces the general solver's two eigenproblems.
Mat discriminant_axes(const MatRef& samples, const Classes& classes, float shrinkage);

/// The axes of SLSDA at its defaults, at least 30 where the data allows, from up to 4,000 samples.
Mat slsda_axes(const MatRef& samples, const Classes& classes, float shrinkage, Random random);

} // namespace vicinal
