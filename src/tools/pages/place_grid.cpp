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
Raster raster_of(const std::vector<Place>& places, double Place::*coordinate) {
  constexpr double jitter = 0.2; // of the length, at most
  constexpr double most_cells = 8192;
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
    const auto large =
        std::ranges::find_if(gaps, [&](double gap) { return (sum += gap) > jitter * length; });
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
  constexpr double most_oblong = 8;
  const Raster across = raster_of(places, &Place::x);
  const Raster down = raster_of(places, &Place::y);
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
