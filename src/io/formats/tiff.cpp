// What a TIFF's tags say of its pixels, and its decoders do not tell.
#include "io/formats/picture.hpp"

#include <bit>
#include <regex>

namespace vicinal {
namespace {

/// The bytes of a tag of the first page, whose values each have that width.
std::string_view tiff_tag(std::string_view bytes, std::size_t wanted, std::size_t width) {
  const auto number = [&](std::size_t at, std::size_t size) {
    std::size_t value = 0;
    for (std::size_t k = 0; k < size && at < bytes.size() && size <= bytes.size() - at; ++k) {
      value = value << 8U |
              static_cast<unsigned char>(bytes[at + (bytes[0] == 'M' ? k : size - 1 - k)]);
    }
    return value;
  };
  const bool is_big = number(2, 2) == 43;
  const std::size_t word = is_big ? 8 : 4;
  std::size_t at = number(word, word);
  const std::size_t count = std::min<std::size_t>(number(at, is_big ? 8 : 2), 1000);
  at += is_big ? 8 : 2;
  for (std::size_t k = 0; k < count; ++k, at += 4 + 2 * word) {
    if (number(at, 2) == wanted) {
      const std::size_t size = width * std::min(number(at + 4, word), bytes.size());
      const std::size_t start = size > word ? number(at + 4 + word, word) : at + 4 + word;
      return bytes.substr(std::min(start, bytes.size()), size);
    }
  }
  return {};
}

} // namespace

void apply_tiff_tags(std::string_view bytes, std::vector<Picture>& pages) {
  using namespace std::string_view_literals;
  constexpr std::size_t image_description = 270;
  constexpr std::size_t max_sample_value = 281;
  constexpr std::size_t extra_samples = 338;
  // As ImageJ and OME write it.
  static const std::regex several(R"(\nchannels=([2-9]|\d\d)| SizeC="([2-9]|\d\d))");
  const std::string description(tiff_tag(bytes, image_description, 1).substr(0, 1 << 16));
  const bool are_channels = pages.size() > 1 && std::regex_search(description, several);
  const std::string_view most = tiff_tag(bytes, max_sample_value, 2);
  const auto byte = [&](bool is_high) {
    return static_cast<unsigned char>(most[is_high == (bytes[0] == 'M') ? 0 : 1]);
  };
  const int white = most.size() < 2 ? 0 : 256 * byte(true) + byte(false);
  for (Picture& page : pages) {
    // Many writers put the type's greatest value there, or the picture's own.
    page.white = white > 255 && white < 65535 && std::has_single_bit(white + 1U) ? white : 0;
    page.is_channel = are_channels && page.shape.channels == 1;
    page.has_other_band =
        tiff_tag(bytes, extra_samples, 2) == "\0\0"sv && !page.inks && page.shape.channels % 2 == 0;
  }
}

} // namespace vicinal
