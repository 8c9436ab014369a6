#pragma once

#include "numeric/matrix.hpp"
#include "vicinal/dataset.hpp"

namespace vicinal {

/// The raster on which the places of a map lie, with x across and y down.
struct PlaceGrid {
  explicit PlaceGrid(const std::vector<Place>& places);

  Index width = 1;
  Index height = 1;
  /// A cell's height over its width.
  double aspect = 1;
  /// For each cell, line by line: the number of its place, or -1.
  Indices samples;
  /// Whether two places share a cell, as those of two maps do, or the cells would be too many.
  bool overlaps = false;

private:
  void lay_out(const std::vector<Place>& places, bool is_fine);
};

} // namespace vicinal
