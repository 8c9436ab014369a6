#include "tasks/inspect/regions.hpp"

namespace vicinal {
namespace {

/// The highest value within that many cells along each line.
Plane highest_nearby(const Plane& values, Index reach) {
  Plane highest = values;
  for (Index step = 1; step <= std::min(reach, values.cols() - 1); ++step) {
    const Index size = values.cols() - step;
    highest.leftCols(size) = highest.leftCols(size).cwiseMax(values.rightCols(size));
    highest.rightCols(size) = highest.rightCols(size).cwiseMax(values.leftCols(size));
  }
  return highest;
}

/// The connected parts of the cells whose height is not below 0.
std::vector<Indices> parts_above(const Plane& heights, Joins joins) {
  Dense<bool> is_free = heights.array() >= 0;
  const Index width = heights.cols();
  std::vector<Indices> parts;
  for (Index seed = 0; seed < heights.size(); ++seed) {
    Indices part;
    const auto take_in = [&](Index y, Index x) {
      if (y >= 0 && y < heights.rows() && x >= 0 && x < width && is_free(y, x)) {
        is_free(y, x) = false;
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

/// The cells as pixels, with the edge where the `margins` between them cross 0.
Fault outlined(const Plane& margins, const Indices& cells, float peak, const ImageShape& size) {
  constexpr float least = 1e-6F;
  Plane above = margins.cwiseMin(-least);
  Index left = margins.cols();
  Index right = 0;
  for (const Index cell : cells) {
    above.data()[cell] = margins.data()[cell];
    left = std::min(left, cell % margins.cols());
    right = std::max(right, cell % margins.cols());
  }
  const Stretch down(margins.rows(), size.height, std::ranges::min(cells) / margins.cols(),
                     std::ranges::max(cells) / margins.cols());
  const Stretch across(margins.cols(), size.width, left, right);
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
          .peak = peak,
          .mask = std::vector<bool>(box.data(), box.data() + box.size())};
}

} // namespace

std::vector<Fault> regions_in(const Plane& errors, float limit, Joins joins,
                              const ImageShape& size) {
  // A gross fault bends the fit, and so raises the errors elsewhere: by this share of its own, but
  // to no more than a few times the limit.
  constexpr float echo = 0.15F;
  constexpr float decisive_factor = 3;
  // A region ends half way from the usual error of 1 to the highest one nearby. So a gross fault
  // does not hide a slight one, unless it lies within this share of the side.
  constexpr double reach = 0.05;
  const float highest = errors.maxCoeff();
  const float least_peak =
      std::min(std::clamp(1 + echo * (highest - 1), limit, decisive_factor * limit), highest);
  const double side = joins.down ? std::sqrt(errors.size()) : static_cast<double>(errors.cols());
  const auto near = static_cast<Index>(std::ceil(reach * side));
  const Plane peaks = highest_nearby(highest_nearby(errors, joins.across ? near : 0).transpose(),
                                     joins.down ? near : 0)
                          .transpose()
                          .cwiseMax(least_peak);
  const Plane margins = errors.array() - ((1 + peaks.array()) / 2).min(peaks.array());
  std::vector<Fault> faults;
  for (const Indices& cells : parts_above(margins, joins)) {
    if (const float peak = Row::Map(errors.data(), errors.size())(cells).maxCoeff();
        peak >= least_peak) {
      faults.push_back(outlined(margins, cells, peak, size));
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
