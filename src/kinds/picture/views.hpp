#pragma once

#include "pipeline/view.hpp"

namespace vicinal {

/// The catalogue for pictures of that size, with so many features of a network after them.
std::vector<View> picture_views(const ImageShape& shape, Index embedding, const State& kept);

} // namespace vicinal
