#pragma once

#include "numeric/plane.hpp"

namespace vicinal {

/// Fills the NaNs and the impulse noise of a sample from their neighbours. Impulses are a crowded
/// band of values, of any width, whose places are scattered with no regard for the picture. That
/// needs no other picture to see. Only a plain `background` can look so, through other damage.
void fill_impulses(float* sample, const ImageShape& shape, float background = NAN);

/// The value that fills much of most of these pictures, or else NaN.
float find_background(const MatRef& samples);

} // namespace vicinal
