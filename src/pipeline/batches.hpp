#pragma once

#include "numeric/matrix.hpp"

#include <functional>

namespace vicinal {

/// Runs step(first row, batch) over those rows of the samples, in parallel.
void for_batches(const MatRef& samples, const Indices& rows,
                 const std::function<void(Index, const Mat&)>& step);

/// Stacks the results of a step.
Matrix map_batches(const MatRef& samples, const Indices& rows,
                   const std::function<Mat(const Mat&)>& step);

} // namespace vicinal
