#include "tasks/inspect/regions.hpp"

namespace vicinal {
namespace {

/// A region ends where its error has fallen to this share of the way from the usual 1 to its peak.
float edge_level(float peak) {
  constexpr float share = 0.5F;
  return std::min(1 + share * (peak - 1), peak);
}

/// The connected parts of those of the `cells` whose error reaches the level.
std::vector<Indices> parts_above(const Plane& errors, const Indices& cells, float level,
                                 Joins joins) {
  std::vector<bool> is_free(errors.size());
  for (const Index cell : cells) {
    is_free[cell] = errors.data()[cell] >= level;
  }
  const Index width = errors.cols();
  std::vector<Indices> parts;
  for (const Index seed : cells) {
    Indices part;
    const auto take_in = [&](Index y, Index x) {
      if (y >= 0 && y < errors.rows() && x >= 0 && x < width && is_free[y * width + x]) {
        is_free[y * width + x] = false;
        part.push_back(y * width + x);
      }
    };
    take_in(seed / width, seed % width);
    for (std::size_t next = 0; next < part.size(); ++next) { // NOLINT(*-loop-convert): it grows
      const auto [y, x] = std::div(part[next], width);
      for (const Index step : {-1, 1}) {
        take_in(y, joins.across ? x + step : x);
        take_in(joins.down ? y + step : y, x);
      }
    }
    if (!part.empty()) {
      parts.push_back(std::move(part));
    }
  }
  return parts;
}

float peak_of(const Plane& errors, const Indices& cells) {
  return Row::Map(errors.data(), errors.size())(cells).maxCoeff();
}

/// One axis of a map, stretched over a sample's pixels.
struct Stretch {
  /// The pixels that lie within one cell of those from `first` to `last`.
  Stretch(Index cells, Index pixels, Index first, Index last)
      : cells(cells), scale(static_cast<double>(cells) / static_cast<double>(pixels)),
        start(std::max<Index>((first - 1) * pixels / cells, 0)),
        count(std::min((last + 2) * pixels / cells + 1, pixels) - start) {}

  /// The cells on either side of such a pixel, and the second's weight.
  [[nodiscard]] std::tuple<Index, Index, float> around(Index pixel) const {
    const double place = std::clamp((static_cast<double>(start + pixel) + 0.5) * scale - 0.5, 0.0,
                                    static_cast<double>(cells - 1));
    const auto before = static_cast<Index>(place);
    return {before, std::min(before + 1, cells - 1), place - static_cast<double>(before)};
  }

  Index cells;
  double scale;
  Index start;
  Index count;
};

/// The cells as pixels, with the edge where the errors between them cross the level.
Fault outlined(const Plane& errors, const Indices& cells, float level, const ImageShape& size) {
  constexpr float least = 1e-6F;
  Plane above = (errors.array() - level).min(-least);
  Index left = errors.cols();
  Index right = 0;
  for (const Index cell : cells) {
    above.data()[cell] = errors.data()[cell] - level;
    left = std::min(left, cell % errors.cols());
    right = std::max(right, cell % errors.cols());
  }
  const Stretch down(errors.rows(), size.height, std::ranges::min(cells) / errors.cols(),
                     std::ranges::max(cells) / errors.cols());
  const Stretch across(errors.cols(), size.width, left, right);
  Plane heights(down.count, across.count);
  for (Index y = 0; y < down.count; ++y) {
    const auto [upper, lower, share] = down.around(y);
    const Row line = (1 - share) * above.row(upper) + share * above.row(lower);
    for (Index x = 0; x < across.count; ++x) {
      const auto [before, after, weight] = across.around(x);
      heights(y, x) = (1 - weight) * line[before] + weight * line[after];
    }
  }
  const Dense<bool> inside = heights.array() >= std::min(heights.maxCoeff(), 0.0F); // one at least
  const auto extent = [](const Eigen::RowVectorX<bool>& any) {
    Indices places = all_indices(any.size());
    std::erase_if(places, [&](Index k) { return !any[k]; });
    return std::pair(places.front(), places.back() + 1);
  };
  const auto [x0, x1] = extent(inside.colwise().any());
  const auto [y0, y1] = extent(inside.rowwise().any().transpose());
  const Dense<bool> box = inside.block(y0, x0, y1 - y0, x1 - x0);
  return {.left = across.start + x0,
          .top = down.start + y0,
          .right = across.start + x1,
          .bottom = down.start + y1,
          .from = 0,
          .to = 0,
          .area = box.count(),
          .peak = peak_of(errors, cells),
          .mask = std::vector<bool>(box.data(), box.data() + box.size())};
}

} // namespace

std::vector<Fault> regions_in(const Plane& errors, float limit, Joins joins,
                              const ImageShape& size) {
  // A gross fault bends the fit, and so raises the errors elsewhere by a share of its own.
  constexpr float echo = 0.15F;
  const float highest = errors.maxCoeff();
  const float least_peak = std::min(std::max(limit, 1 + echo * (highest - 1)), highest);
  const float ground = std::min(least_peak, edge_level(highest));
  std::vector<Fault> faults;
  // Each hill is cut at its own height, so that a gross fault does not hide a slight one.
  for (const Indices& hill : parts_above(errors, all_indices(errors.size()), ground, joins)) {
    const float level = std::max(edge_level(peak_of(errors, hill)), ground);
    for (const Indices& cells : parts_above(errors, hill, level, joins)) {
      if (peak_of(errors, cells) >= least_peak) {
        faults.push_back(outlined(errors, cells, level, size));
      }
    }
  }
  std::ranges::stable_sort(faults, std::greater(), &Fault::peak);
  return faults;
}

Fault whole_sample(const ImageShape& size, float peak) {
  const Index area = size.height * size.width;
  return {0, 0, size.width, size.height, 0, 0, area, peak, std::vector<bool>(area, true)};
}

} // namespace vicinal
