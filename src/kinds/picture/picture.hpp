#pragma once

#include "kinds/inspected.hpp"
#include "pipeline/fitted_kind.hpp"

namespace vicinal {

/// The pictures at the working size, with any features after them.
Mat shrunk_pictures(const MatRef& samples, const ImageShape& given, const ImageShape& working);

/// What the kind needs to know of these training pictures.
State learn_pictures(const ImageShape& shape, const Mat& given, const State& earlier);
/// The samples are of the `working` size, and queries of either.
std::shared_ptr<const FittedKind> fitted_pictures(const ImageShape& given,
                                                  const ImageShape& working, const Mat& samples,
                                                  const State& state);

/// What is inspected of pictures of that size, with any features of that encoder after them.
/// `inside` is 1 for each pixel that is to be looked at, and else 0.
DetectorConfig picture_detector_config(const ImageShape& shape,
                                       const std::optional<EncoderInfo>& encoder,
                                       const Mat& inside);
/// Empty unless the good pictures show a part that can be found.
State learn_part(const ImageShape& shape, const Mat& good, const Mat& inside);
std::shared_ptr<const Registration> part_registration(const ImageShape& shape, const State& state);

/// The size of the pictures that these rows are, if they are any. Rows and columns may be swapped.
std::optional<ImageShape> find_picture_shape(const MatRef& samples);

/// Whether the rows repeat at the lag of those grey pictures' lines, though they may show no seams.
bool repeat_by_line(const MatRef& samples, const ImageShape& shape);

} // namespace vicinal
