#pragma once

#include "pipeline/kind.hpp"

namespace vicinal {

/// What the kind needs to know of these training pictures, whose stuck values it fills.
State learn_pictures(const ImageShape& shape, Mat& samples, const State& earlier);
std::shared_ptr<const Kind> picture_kind(const ImageShape& shape, const Mat& samples,
                                         const State& state);

/// The size of the pictures that these rows are, if they are any. Rows and columns may be swapped.
std::optional<ImageShape> find_picture_shape(const MatRef& samples);

} // namespace vicinal
