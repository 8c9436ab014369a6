#pragma once

#include "io/formats/decoders.hpp"

namespace vicinal {

/// In the format and depth of the picture file whose bytes are `like`, and without loss where the
/// format allows.
std::string encode_picture(const Row& values, const ImageShape& shape, std::string_view like);

/// Encodes grey or colour pixels, a row for each line. `is_own_png` knows the result by its first
/// bytes.
std::string encode_png(const Mask& lines, int channels = 3);
bool is_own_png(std::string_view start);

} // namespace vicinal
