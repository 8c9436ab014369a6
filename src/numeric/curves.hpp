#pragma once

#include "numeric/matrix.hpp"

namespace vicinal {

/// Each row under a Gaussian of that deviation, at `size` even places.
Mat smoothed(const MatRef& rows, Index size, float sigma);

/// The derivative of each row by central differences.
Mat derivatives(const Mat& rows);

/// The rows with NaN wherever the `signals` that they describe, from end to end, have one.
Mat with_gaps_of(const Mat& signals, Mat rows);

/// With straight lines through its NaNs, and level ones at the ends.
Row interpolated(Row values);
Mat interpolated_rows(Mat signals);

/// The values at the places j + `by`, held level past the ends.
Row shifted(const Row& values, float by);
Mat shifted_rows(Mat signals, const Row& shifts);

/// Ever faster cosines, ever weaker.
Mat fading_waves(Index size, Index count);

/// How noisy the signals are about each point: the grain of their differences from their mean.
Row noise_along(const Mat& signals);

} // namespace vicinal
