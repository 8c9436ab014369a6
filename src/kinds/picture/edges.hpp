#pragma once

#include "numeric/plane.hpp"

namespace vicinal {

/// How much edge of each of eight directions there is in each cell of a grid. Each gradient is
/// divided by the mean size of those around it, so lighting and contrast hardly matter.
class Edges {
public:
  static constexpr Index directions = 8;

  /// `cell` is a cell's side, and `smoothing` the blur before the gradient, in pixels.
  Edges(const ImageShape& shape, float cell, float smoothing = 0);

  /// A histogram of edge directions for each cell in turn. It has unit length, unless the plane is
  /// flat.
  [[nodiscard]] Row operator()(const Plane& plane) const;
  /// Each cell's mean.
  [[nodiscard]] Plane pooled(const Plane& plane) const { return pool_(plane); }
  [[nodiscard]] Index size() const { return grid.size() * directions; }

  ImageShape grid;

private:
  std::optional<Blur> smooth_;
  Blur surround_;
  Blur pool_;
};

} // namespace vicinal
