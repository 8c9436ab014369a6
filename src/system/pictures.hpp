#pragma once

#include "io/formats/picture.hpp"

namespace vicinal {

/// In the format and depth of the picture file whose bytes are `like`, and without loss where the
/// format allows.
std::string encode_picture(const Row& values, const ImageShape& shape, std::string_view like);

/// Turns off libvips's warnings, cache and threads for the whole process, so only a program's
/// `main` may call it.
void own_libvips();

} // namespace vicinal
