#pragma once

#include "numeric/matrix.hpp"

// What the values themselves show of the order in which they lie.
namespace vicinal {

/// A shorter signal has no room for a pattern, and a smaller picture none for edges or a move.
inline constexpr Index shortest_series = 16;
inline constexpr Index least_picture_side = 8;

/// A few of the samples, evenly spaced, with about so many values in all.
Mat some_rows(const MatRef& samples, Index values);

/// 0 for a straight line, and 1 for values in no order.
float jaggedness(Row values);

/// Whether the values a `line` before and after each one help to predict it, beyond what those a
/// `step` or two away do. They do in a picture, and not in a signal.
bool lines_tell_more(const MatRef& samples, Index line, Index step);

} // namespace vicinal
