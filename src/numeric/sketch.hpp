#pragma once

#include "numeric/neighbours.hpp"

namespace vicinal {

/// A search among many long points that tries a random projection of them first. By the lemma of
/// Johnson and Lindenstrauss, that finds a point which is much nearer than the rest. A query
/// without one is searched for exactly. The distances are always exact.
class SketchedSearch {
public:
  /// The points are borrowed.
  explicit SketchedSearch(const Mat& points);
  SketchedSearch(const SketchedSearch&) = delete;
  SketchedSearch& operator=(const SketchedSearch&) = delete;
  ~SketchedSearch() = default;

  [[nodiscard]] Neighbours nearest(const MatRef& queries, Index count) const;

  const NeighbourSearch exact;

private:
  const Mat& points_;
  /// There are none where the exact search is quick.
  Mat axes_;
  Mat sketches_;
  NeighbourSearch rough_;
};

} // namespace vicinal
