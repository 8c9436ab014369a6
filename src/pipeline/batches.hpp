#pragma once

#include "numeric/matrix.hpp"

#include <functional>

namespace vicinal {

/// Runs step(first row, batch) over those rows of the samples, in parallel. A batch is smaller
/// where the step scores many `classes`.
void for_batches(const MatRef& samples, const Indices& rows,
                 const std::function<void(Index, const Mat&)>& step, Index classes = 0);

/// Stacks the results of a step.
Matrix map_batches(const MatRef& samples, const Indices& rows,
                   const std::function<Mat(const Mat&)>& step, Index classes = 0);

} // namespace vicinal
