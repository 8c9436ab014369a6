#pragma once

#include "numeric/matrix.hpp"

namespace vicinal {

/// Partial least squares for one target, by NIPALS (Wold et al. 2001). A row for each number of
/// components from 1, with a coefficient for each column and then the intercept.
MatD fit_pls(const MatRef& samples, const Row& targets, Index components, bool standardised);

/// A column for each row of those coefficients.
MatD pls_estimates(const MatD& coefficients, const MatRef& samples);

} // namespace vicinal
