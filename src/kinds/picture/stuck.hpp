#pragma once

#include "kinds/picture/plane.hpp"

namespace vicinal {

/// The value that most pixels have, and then the next, as far as each fills that share of them.
std::vector<float> frequent_values(const Plane& plane, float share);

/// Fills the NaNs and the stuck values of a sample from their neighbours. A value is stuck if its
/// places are scattered with no regard for the picture, which needs no other picture to see. Only
/// a plain `background` can look so, through other damage.
void fill_stuck_pixels(float* sample, const ImageShape& shape, float background = NAN);

/// The value that fills much of most of these unstuck pictures, or else NaN.
float find_background(const MatRef& samples);

} // namespace vicinal
