#pragma once

#include "numeric/matrix.hpp"

namespace vicinal {

/// Each row under a Gaussian of that deviation, at `size` even places.
Mat smoothed(const MatRef& rows, Index size, float sigma);

/// With straight lines through its NaNs, and level ones at the ends.
Row interpolated(Row values);

/// The values at the places j + `by`, held level past the ends.
Row shifted(const Row& values, float by);
Mat shifted_rows(Mat signals, const Row& shifts);

/// Ever faster cosines, ever weaker.
Mat fading_waves(Index size, Index count);

} // namespace vicinal
