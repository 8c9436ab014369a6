#include "tools/pages/place_grid.hpp"

#include <numeric>
#include <utility>

namespace vicinal {
namespace {

struct Raster {
  [[nodiscard]] Index cell(double place) const { return std::lround((place - first) / step); }

  double first = 0;
  double step = 1;
  Index count = 1;
};

/// A stage does not return to quite the same place. Those small gaps make up little of the length.
Raster raster_of(const std::vector<Place>& places, double Place::*coordinate, bool is_fine) {
  constexpr double jitter = 0.2; // of the length, at most
  const double most_cells = std::max(8192.0, static_cast<double>(places.size()));
  std::vector<double> gaps;
  for (const Place& place : places) {
    if (std::isfinite(static_cast<float>(place.x)) && std::isfinite(static_cast<float>(place.y))) {
      gaps.push_back(place.*coordinate);
    }
  }
  std::ranges::sort(gaps);
  Raster raster{gaps.empty() ? 0 : gaps.front()};
  if (const double length = gaps.empty() ? 0 : gaps.back() - raster.first; length > 0) {
    std::adjacent_difference(gaps.begin(), gaps.end(), gaps.begin());
    gaps.front() = 0;
    std::ranges::sort(gaps);
    double sum = 0;
    auto large =
        std::ranges::find_if(gaps, [&](double gap) { return (sum += gap) > jitter * length; });
    // Between two fields lies one gap that is most of the length, and it is no step.
    if (const auto small = std::ranges::upper_bound(gaps, 0.0); is_fine && small != gaps.end()) {
      large = small + (gaps.end() - small - 1) / 2;
    }
    double steps = 0;
    for (const double gap : gaps) {
      steps += std::round(gap / *large);
    }
    raster.count = std::lround(std::min(steps + 1, most_cells));
    raster.step = length / static_cast<double>(raster.count - 1);
  }
  return raster;
}

} // namespace

PlaceGrid::PlaceGrid(const std::vector<Place>& places) {
  lay_out(places, false);
  if (std::exchange(overlaps, false)) {
    lay_out(places, true);
  }
}

void PlaceGrid::lay_out(const std::vector<Place>& places, bool is_fine) {
  constexpr Index most_cells = Index{1} << 26;
  constexpr double most_oblong = 8;
  const Raster across = raster_of(places, &Place::x, is_fine);
  const Raster down = raster_of(places, &Place::y, is_fine);
  if (across.count * down.count > std::max(most_cells, 4 * std::ssize(places))) {
    overlaps = true;
    return;
  }
  width = across.count;
  height = down.count;
  aspect = width > 1 && height > 1
               ? std::clamp(down.step / across.step, 1 / most_oblong, most_oblong)
               : 1;
  samples.assign(width * height, -1);
  for (Index i = 0; const auto& [x, y] : places) {
    if (std::isfinite(static_cast<float>(x)) && std::isfinite(static_cast<float>(y))) {
      overlaps |= std::exchange(samples[down.cell(y) * width + across.cell(x)], i) >= 0;
    }
    ++i;
  }
}

} // namespace vicinal
