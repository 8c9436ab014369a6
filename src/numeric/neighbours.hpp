#pragma once

#include "numeric/matrix.hpp"

#include <functional>

namespace vicinal {

struct Neighbour {
  float squared_distance;
  Index index;

  // Ties go to the lower index.
  bool operator<(const Neighbour& other) const {
    return squared_distance < other.squared_distance ||
           (squared_distance == other.squared_distance && index < other.index);
  }
};

/// For each query, from the nearest outwards.
using Neighbours = std::vector<std::vector<Neighbour>>;

/// Whether a query may have that point as a neighbour.
using Admits = std::function<bool(Index query, Index point)>;

float squared_distance(const float* a, const float* b, Index size);

/// Exact search among borrowed points, by blocks of matrix products.
class NeighbourSearch {
public:
  explicit NeighbourSearch(const MatRef& points);

  /// Up to `count` neighbours for each query.
  [[nodiscard]] Neighbours nearest(const MatRef& queries, Index count,
                                   const Admits& admits = {}) const;
  /// From each query to its nearest point.
  [[nodiscard]] Row least_squared_distances(const MatRef& queries) const;
  /// A row for each query and a column for each point.
  [[nodiscard]] Mat squared_distances(const MatRef& queries) const;

private:
  void fill_distances(const MatRef& queries, Index first_point, Eigen::Ref<Mat> out) const;

  Eigen::Map<const Mat, 0, Eigen::OuterStride<>> points_;
  Row squared_lengths_;
};

/// Each point's neighbours among the others. Past 3,000 points the search is approximate, and its
/// time grows only in proportion.
Neighbours nearest_within(const MatRef& points, Index count, const Admits& admits);

/// Between every two of the points.
Mat squared_distances_within(const MatRef& points);

} // namespace vicinal
