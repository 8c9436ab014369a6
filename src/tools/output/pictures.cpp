#include "tools/output/pictures.hpp"

#include "base/fail.hpp"

namespace vicinal {
namespace {

/// A whole chunk of text, with its size and checksum.
constexpr std::string_view png_signature{"\0\0\0\x14tEXtSoftware\0Vicinal map\xE1\x0B\xC3\x12", 32};

template <class T>
Picture rounded(const Row& values, const ImageShape& shape, Picture::Depth depth) {
  constexpr float white = std::numeric_limits<T>::max();
  const auto pixels = std::make_shared<Eigen::RowVectorX<T>>(
      (values.array() * (white / 255)).round().max(0.0F).min(white).template cast<T>());
  return {shape, depth, {pixels, pixels->data()}};
}

} // namespace

std::string encode_picture(const Row& values, const ImageShape& shape, std::string_view like) {
  const std::string format = picture_format(like);
  if (format == "PNM") {
    return encode_pnm(values.cwiseMax(0.0F), shape, like);
  }
  const Picture::Depth depth = decode_pictures(like, format)[0].depth;
  const auto bytes =
      encode_pixels(depth == Picture::Depth::byte   ? rounded<std::uint8_t>(values, shape, depth)
                    : depth == Picture::Depth::word ? rounded<std::uint16_t>(values, shape, depth)
                                                    : Picture::of(values.data(), shape),
                    format);
  if (!bytes) {
    fail("a picture could not be written as ", format,
         "; give the output a name that ends in .npy");
  }
  return *bytes;
}

std::string encode_png(const Mask& lines, int channels) {
  constexpr std::size_t header_size = 33;
  auto bytes = encode_pixels(picture_of_lines(lines, channels), "PNG");
  if (!bytes) {
    fail("a picture could not be written as PNG");
  }
  return bytes->insert(header_size, png_signature);
}

bool is_own_png(std::string_view start) {
  return picture_format(start) == "PNG" && start.find(png_signature) != std::string_view::npos;
}

} // namespace vicinal
