#include "io/ingest/white.hpp"

namespace vicinal {
namespace {

constexpr double byte_white = 255;
constexpr double word_white = 65535;

bool is_deep(const Picture& picture) {
  return picture.depth == Picture::Depth::word || picture.bits > 8;
}

/// Without its alpha.
double greatest_in(const Picture& picture) {
  const auto [height, width, channels] = picture.shape;
  const auto greatest = [&]<class T>(T /*type*/) -> double {
    return Dense<T>::Map(static_cast<const T*>(picture.pixels.get()), height * width, channels)
        .leftCols(channels == 2 || channels == 4 ? channels - 1 : channels)
        .maxCoeff();
  };
  return picture.depth == Picture::Depth::byte   ? greatest(std::uint8_t{})
         : picture.depth == Picture::Depth::word ? greatest(std::uint16_t{})
                                                 : greatest(float{});
}

/// The white of 8, 10, 12, 14 or 16 bits that holds `top`. Processing may overshoot white a little.
double white_above(double top) {
  constexpr double overshoot = 1.2;
  double white = byte_white;
  while (white < word_white && top > overshoot * white) {
    white = 4 * white + 3;
  }
  return white;
}

} // namespace

double white_of_values(double top) {
  constexpr double most_share = 1.5;
  return top > 0 && top <= most_share ? 1 : white_above(top);
}

void settle_white(Collector& collector, const std::vector<Picture>& some, bool are_files) {
  Schema& schema = collector.data.schema;
  double top = 0;
  double stated = 0;
  const bool has_deep = std::ranges::any_of(some, is_deep);
  for (const Picture& picture : some) {
    const bool counts = has_deep ? is_deep(picture) : !are_files && picture.bits == 0;
    top = counts ? std::max(top, greatest_in(picture)) : top;
    stated = std::max(stated, picture.white);
  }
  const bool is_first = collector.model() == nullptr && schema.white == 0;
  // A model of a release that knew no white goes on as it did.
  if (has_deep && schema.deep_white == 0 && (is_first || schema.white > 0)) {
    schema.deep_white = collector.full_scale.value_or(stated > 0 ? stated : white_above(top));
    collector.full_scale = schema.deep_white;
    if (are_files && schema.deep_white < word_white) {
      collector.note(Note::Type::decision, "in these 16-bit pictures, white is taken to be ",
                     schema.deep_white);
    }
  }
  if (is_first) {
    schema.white = are_files ? byte_white : has_deep ? schema.deep_white : white_of_values(top);
  }
}

float gain_of(const Schema& schema, const Picture& picture, bool is_file) {
  const bool is_real = picture.depth == Picture::Depth::real && picture.bits == 0;
  // Real numbers do not say what white is, and an array of 0 and 1 may be of shares in any type.
  if (schema.white == 0 ||
      (!is_file && (is_real || (schema.white == 1 && greatest_in(picture) <= 1)))) {
    return 1;
  }
  const double deep_white = picture.white > 0       ? picture.white
                            : schema.deep_white > 0 ? schema.deep_white
                                                    : word_white;
  const double own = !is_deep(picture)                       ? byte_white
                     : picture.depth == Picture::Depth::word ? deep_white * byte_white / word_white
                                                             : deep_white;
  return is_real && picture.gain == 1 && !schema.scales_shares && schema.white != 1
             ? 1
             : static_cast<float>(schema.white / own);
}

float array_gain(Collector& collector, const Array& stack) {
  constexpr Index most_values = 1 << 22;
  std::vector<double> start(std::min(stack.size(), most_values));
  Schema& schema = collector.data.schema;
  const bool is_settled = schema.white > 1 && (stack.bits <= 8 || schema.deep_white > 0);
  start.resize(is_settled ? 1 : start.size());
  stack.read(0, start);
  const auto top = static_cast<float>(std::ranges::max(start));
  Picture brightest = Picture::of(&top, {1, 1});
  brightest.bits = stack.bits;
  settle_white(collector, {brightest}, false);
  return gain_of(schema, brightest, false);
}

} // namespace vicinal
