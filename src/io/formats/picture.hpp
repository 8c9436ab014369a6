#pragma once

#include "numeric/matrix.hpp"
#include "vicinal/dataset.hpp"

#include <memory>
#include <string_view>

namespace vicinal {

/// Pixels as a decoder gives them.
struct Picture {
  /// Floats are taken as they are, and 16 bits are scaled to 0–255.
  enum class Depth { byte, word, real };

  /// Grey or RGB, each with or without alpha.
  ImageShape shape;
  Depth depth;
  std::shared_ptr<const void> pixels;
  /// The EXIF tag: how to turn it upright.
  int orientation = 1;
  /// The four channels are cyan, magenta, yellow and black.
  bool inks = false;
  /// The last channel is no alpha, but a band such as infrared.
  bool has_other_band = false;
  /// The file's pages are the channels of one picture.
  bool is_channel = false;
  /// Multiplies floats.
  float gain = 1;
  /// If an array's floats were made from whole numbers, their bits; else 0.
  int bits = 0;
  /// The value of white, if the file states one that its depth does not.
  double white = 0;

  /// Borrows the values.
  static Picture of(const float* values, const ImageShape& shape) {
    return {shape, Depth::real, {std::shared_ptr<void>(), values}};
  }

  /// Upright, and with 1 or 3 channels.
  [[nodiscard]] ImageShape shown() const;
};

/// The name of the picture format that a file starts like, or "".
std::string picture_format(std::string_view start);

/// The pages of a file in any of those formats.
std::vector<Picture> read_pictures(std::string_view bytes);

void apply_tiff_tags(std::string_view bytes, std::vector<Picture>& pages);

/// Whether it is of real numbers that are too small to be meant from 0 to 255.
bool holds_shares(const Picture& picture, float most = 16);

/// Turns it upright, lays it over white, converts between grey and colour, and scales it by
/// averaging over each new pixel's area.
Row conform(const Picture& picture, const ImageShape& shape);

void check_pixel_limit(Index height, Index width);

bool is_pnm(std::string_view start);
Picture decode_pnm(std::string_view bytes);
/// With the greatest value of the file whose bytes are `like`.
std::string encode_pnm(const Row& values, const ImageShape& shape, std::string_view like);

} // namespace vicinal
