// PGM and PPM. Libraries differ on whether to scale by the file's greatest value.
#include "base/fail.hpp"
#include "io/formats/picture.hpp"

#include <charconv>

namespace vicinal {
namespace {

constexpr std::string_view pnm_blanks = " \t\r\n";

/// Takes the next decimal number off `rest`, passing over blanks and comments.
Index take_number(std::string_view& rest) {
  while (!rest.empty() && (rest[0] == '#' || pnm_blanks.find(rest[0]) != std::string_view::npos)) {
    rest.remove_prefix(rest[0] == '#' ? std::min(rest.find_first_of("\r\n"), rest.size()) : 1);
  }
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  if (error != std::errc()) {
    fail("the picture is damaged or cut short");
  }
  rest.remove_prefix(end - rest.data());
  return number;
}

} // namespace

bool is_pnm(std::string_view start) {
  const std::size_t next = start.find_first_not_of(pnm_blanks, 2);
  return next != std::string_view::npos && next > 2 && start[0] == 'P' &&
         std::string_view("2356").find(start[1]) != std::string_view::npos &&
         (start[next] == '#' || (start[next] >= '0' && start[next] <= '9'));
}

Picture decode_pnm(std::string_view bytes) {
  const bool is_text = bytes[1] == '2' || bytes[1] == '3';
  const Index channels = bytes[1] == '3' || bytes[1] == '6' ? 3 : 1;
  std::string_view rest = bytes.substr(2);
  const Index width = take_number(rest);
  const Index height = take_number(rest);
  const Index brightest = take_number(rest);
  check_pixel_limit(height, width);
  const Index depth = brightest > 255 && !is_text ? 2 : 1;
  const Index size = height * width * channels * depth;
  if (brightest < 1 || brightest > 65535 || std::ssize(rest) <= size) {
    fail("the picture is damaged or cut short");
  }
  // One blank ends the header, or two where it was written with Windows line ends.
  rest.remove_prefix(is_text                                                    ? 0
                     : rest.starts_with("\r\n") && std::ssize(rest) >= size + 2 ? 2
                                                                                : 1);

  const auto values = std::make_shared<Row>(height * width * channels);
  const auto byte = [&](Index i) -> Index { return static_cast<unsigned char>(rest[i]); };
  for (Index i = 0; i < values->size(); ++i) {
    const Index value = is_text      ? take_number(rest)
                        : depth == 2 ? 256 * byte(2 * i) + byte(2 * i + 1)
                                     : byte(i);
    (*values)[i] = static_cast<float>(value * 255) / static_cast<float>(brightest);
  }
  return {{height, width, channels}, Picture::Depth::real, {values, values->data()}};
}

std::string encode_pnm(const Row& values, const ImageShape& shape, std::string_view like) {
  like.remove_prefix(2);
  take_number(like);
  take_number(like);
  const Index brightest = take_number(like);
  std::string bytes = concat(shape.channels == 3 ? "P6\n" : "P5\n", shape.width, " ", shape.height,
                             "\n", brightest, "\n");
  for (const float value : values) {
    const auto level = static_cast<unsigned>(
        std::lround(std::min(value / 255, 1.0F) * static_cast<float>(brightest)));
    bytes.append(brightest > 255 ? 1 : 0, static_cast<char>(level >> 8U))
        .push_back(static_cast<char>(level));
  }
  return bytes;
}

} // namespace vicinal
