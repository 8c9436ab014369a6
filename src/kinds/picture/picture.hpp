#pragma once

#include "pipeline/fitted_kind.hpp"

namespace vicinal {

/// The size at which such pictures are recognised. More pixels only cost time and room.
ImageShape working_size(const ImageShape& given);
/// The pictures at that size, with any features after them.
Mat shrunk_pictures(const MatRef& samples, const ImageShape& given, const ImageShape& working);

/// What the kind needs to know of these training pictures, whose impulses it fills.
State learn_pictures(const ImageShape& shape, Mat& samples, const State& earlier);
/// The samples are of the `working` size, and queries of either.
std::shared_ptr<const FittedKind> picture_kind(const ImageShape& given, const ImageShape& working,
                                         const Mat& samples, const State& state);

/// The size of the pictures that these rows are, if they are any. Rows and columns may be swapped.
std::optional<ImageShape> find_picture_shape(const MatRef& samples);

} // namespace vicinal
