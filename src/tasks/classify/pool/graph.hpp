#pragma once

#include "pipeline/fitted_kind.hpp"

namespace vicinal {

/// Samples along the principal axes of their kind's views, each view at its prior.
Mat pool_points(const FittedKind& kind, const std::vector<View>& catalogue, const MatRef& samples,
                int seed);

/// A graph of locality-constrained codes, in the metric that it teaches itself: the directions in
/// which neighbours differ are shrunk, and the graph is made again.
class PoolGraph {
public:
  explicit PoolGraph(Mat given);

  /// The subgraph of those rows.
  [[nodiscard]] PoolGraph subset(const Indices& rows) const;
  /// Where a walk from the `sources` ends, if it goes on at each step with the chance `reach`:
  /// (D / reach - W)⁻¹ sources, a column for each source.
  [[nodiscard]] Mat spread(const Mat& sources, float reach) const;
  /// The points, at about unit length, with the directions of that scatter shrunk.
  [[nodiscard]] Mat whitened(const Mat& scatter, float shrinkage) const;

  Mat points;
  /// Symmetric, with their sums by row.
  Codes weights;
  Eigen::VectorXf degrees;
  /// The scatter matrix of the differences between neighbours, scaled to a trace of 1.
  Mat neighbour_scatter;

private:
  void connect(const Mat& places);
};

} // namespace vicinal
