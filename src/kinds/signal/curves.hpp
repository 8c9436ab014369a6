#pragma once

#include "numeric/matrix.hpp"

namespace vicinal {

/// Each row under a Gaussian of that deviation, at `size` even places.
Mat smoothed(const MatRef& rows, Index size, float sigma);

/// Each value's median with its four nearest neighbours.
Row running_median(const Row& values);

/// With straight lines through its NaNs, and level ones at the ends.
Row interpolated(Row values);

/// The values at the places j + `by`, held level past the ends.
Row shifted(const Row& values, float by);

/// Orthonormal rows that span the polynomials up to that degree.
Mat polynomials(Index size, Index degree);

} // namespace vicinal
