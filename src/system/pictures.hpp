#pragma once

#include "io/formats/picture.hpp"

namespace vicinal {

/// In the format and depth of the picture file whose bytes are `like`, and without loss where the
/// format allows.
std::string encode_picture(const Row& values, const ImageShape& shape, std::string_view like);

/// One line of text, as the ink at each pixel from 0 to 255.
Mask lettering(const std::string& text);

/// Of grey or colour pixels, a row for each line. `is_own_png` knows the result by its first bytes.
std::string encode_png(const Mask& lines, int channels = 3);
bool is_own_png(std::string_view start);

/// Turns off libvips's warnings, cache and threads for the whole process, so only a program's
/// `main` may call it.
void own_libvips();

} // namespace vicinal
