#pragma once

#include "numeric/matrix.hpp"

namespace vicinal {

/// The x ≥ 0 that minimises ‖y - x D‖², from D Dᵀ and y Dᵀ, by Lawson and Hanson's active sets.
RowD nonnegative_least_squares(const MatD& gram, const RowD& products);

} // namespace vicinal
