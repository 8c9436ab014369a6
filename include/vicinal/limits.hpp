#pragma once

#include "vicinal/matrix.hpp"

/// Input past these is refused before memory is taken for it.
namespace vicinal::limits {

inline constexpr Index samples = 10'000'000;
inline constexpr Index features = 2'000'000;
/// The features of a picture, with those of its encoder: 1,600×1,600 pixels in colour.
inline constexpr Index picture_values = 8'000'000;
inline constexpr Index classes = 20'000;
/// The pixels of one picture, before it is resized.
inline constexpr Index pixels = 100'000'000;
/// The values of one array or data set, once decompressed: 16 GB as 32-bit numbers.
inline constexpr Index values = 4'000'000'000;

} // namespace vicinal::limits
