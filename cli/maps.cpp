#include "maps.hpp"

#include "base/fail.hpp"
#include "io/formats/files.hpp"
#include "terminal.hpp"
#include "tools/output/pictures.hpp"
#include "tools/pages/place_grid.hpp"

#include <fmt/format.h>

namespace vicinal::cli {
namespace {

using Colour = Eigen::RowVector3f;

// In pixels.
constexpr Index margin = 12;
constexpr Index line_height = 24;
constexpr Index swatch_size = 16;

/// As the report colours that class.
Colour colour_of(Index c) {
  constexpr std::array lightnesses{0.46F, 0.6F, 0.34F};
  constexpr float saturation = 0.65F;
  const float hue = 210 + 137.5F * static_cast<float>(c); // the golden angle keeps them apart
  const float lightness = lightnesses.at(c % 3);
  return Colour(0, 8, 4).unaryExpr([&](float phase) {
    const float k = std::fmod(phase + hue / 30, 12.0F);
    return 255 * (lightness - saturation * std::min(lightness, 1 - lightness) *
                                  std::clamp(std::min(k - 3, 9 - k), -1.0F, 1.0F));
  });
}

/// From dark blue at none, through green, to yellow at all.
Colour shade_of(float share) {
  const Colour middle(33, 145, 140);
  return middle + std::abs(2 * share - 1) *
                      ((share < 0.5F ? Colour(40, 15, 84) : Colour(253, 231, 37)) - middle);
}

/// White, and as large as what is drawn on it.
class Sheet {
public:
  void paint(Index top, Index left, Index height, Index width,
             const std::function<Colour(Index y, Index x)>& colour) {
    const Index rows = std::max(lines_.rows(), top + height + margin);
    const Index cols = std::max(lines_.cols(), 3 * (left + width + margin));
    lines_.conservativeResizeLike(Mask::Constant(rows, cols, 255));
    for (Index y = 0; y < height; ++y) {
      for (Index x = 0; x < width; ++x) {
        lines_.block<1, 3>(top + y, 3 * (left + x)) =
            colour(y, x).array().round().cast<std::uint8_t>();
      }
    }
  }

  void write(Index top, Index left, const std::string& text) {
    const Mask ink = lettering(text);
    paint(top, left, ink.rows(), ink.cols(),
          [&](Index y, Index x) { return Colour::Constant(static_cast<float>(255 - ink(y, x))); });
  }

  [[nodiscard]] std::string png() const { return encode_png(lines_); }

private:
  Mask lines_;
};

/// The map at about that many pixels along its longer side, or at one for each place.
struct Raster {
  Raster(const std::vector<Place>& places, double side) : grid(places) {
    if (grid.overlaps) {
      fail("several spectra lie at one place, or so far apart that the picture is past the limit "
           "of its size; give one map at a time");
    }
    const double scale = side / std::max(static_cast<double>(grid.width),
                                         grid.aspect * static_cast<double>(grid.height));
    width = grid.width * std::max(std::lround(scale), 1L);
    height = grid.height * std::max(std::lround(scale * grid.aspect), 1L);
  }

  void draw(Sheet& sheet, Index top, Index left,
            const std::function<Colour(Index sample)>& colour) const {
    sheet.paint(top, left, height, width, [&](Index y, Index x) {
      const Index sample =
          grid.samples[y * grid.height / height * grid.width + x * grid.width / width];
      return sample < 0 ? Colour::Constant(255) : colour(sample);
    });
  }

  PlaceGrid grid;
  Index width;
  Index height;
};

std::string caption(const std::string& name, double share) {
  constexpr std::size_t longest = 32;
  return fmt::format("{:.{}}  {:.1f} %", printable(name), longest, 100 * share);
}

} // namespace

bool is_picture_name(const std::string& path) { return extension_of(path) == ".png"; }

std::string place_cells(const Dataset& batch, Index row) {
  return batch.places.empty() || std::isnan(batch.places[row].x)
             ? ",,"
             : fmt::format(",{:.10g},{:.10g}", batch.places[row].x, batch.places[row].y);
}

Index MapPicture::add_places(const Dataset& batch) {
  if (batch.places.empty()) {
    fail<OptionError>("only a map or a cube makes a picture, and these samples have no places; end "
                      "the output's name in .csv");
  }
  places_.insert(places_.end(), batch.places.begin(), batch.places.end());
  return std::ssize(places_) - batch.samples.rows;
}

std::vector<std::pair<double, Index>> MapPicture::commonest() const {
  std::map<Index, double> sums;
  for (const Share& one : shares_) {
    sums[one.of_class] += one.share;
  }
  std::vector<std::pair<double, Index>> order;
  order.reserve(sums.size());
  for (const auto& [c, sum] : sums) {
    order.emplace_back(sum / static_cast<double>(places_.size()), c);
  }
  std::ranges::sort(order, std::greater());
  return order;
}

std::string MapPicture::of_classes(const Labels& classes) const {
  constexpr Index in_column = 24;
  constexpr Index column_width = 380;
  const auto colour = [&](Index c) {
    return c < std::ssize(classes) ? colour_of(c) : Colour::Constant(190);
  };
  Sheet sheet;
  const Raster raster(places_, 600);
  raster.draw(sheet, margin, margin,
              [&](Index sample) { return colour(shares_[sample].of_class); });
  for (Index k = 0; const auto& [share, c] : commonest()) {
    const Index top = margin + k % in_column * line_height;
    const Index left = raster.width + 2 * margin + k++ / in_column * column_width;
    sheet.paint(top, left, swatch_size, swatch_size,
                [own = colour(c)](Index, Index) { return own; });
    sheet.write(top + 2, left + line_height,
                caption(c < std::ssize(classes) ? classes[c] : "unknown", share));
  }
  return sheet.png();
}

std::string MapPicture::of_shares(const Labels& classes) const {
  constexpr std::size_t most_panels = 24;
  constexpr Index in_line = 3;
  constexpr Index side = 340;
  Sheet sheet;
  constexpr Index key_left = margin + 40;
  constexpr Index key_width = 200;
  sheet.write(margin + 2, margin, "0 %");
  sheet.paint(margin, key_left, swatch_size, key_width,
              [](Index, Index x) { return shade_of(static_cast<float>(x) / (key_width - 1)); });
  auto shown = commonest();
  sheet.write(margin + 2, key_left + key_width + margin,
              shown.size() > most_panels
                  ? concat("100 %    The commonest of ", shown.size(), " substances")
                  : "100 %");
  shown.resize(std::min(shown.size(), most_panels));
  const Raster raster(places_, side);
  for (Index k = 0; const auto& [mean, c] : shown) {
    std::vector<float> own(places_.size());
    for (const Share& one : shares_) {
      own[one.sample] += one.of_class == c ? one.share : 0;
    }
    const Index top =
        2 * margin + line_height + k / in_line * (raster.height + line_height + margin);
    const Index left = margin + k++ % in_line * (std::max(raster.width, Index{side}) + margin);
    sheet.write(top, left, caption(classes[c], mean));
    raster.draw(sheet, top + line_height, left,
                [&](Index sample) { return shade_of(own[sample]); });
  }
  return sheet.png();
}

} // namespace vicinal::cli
