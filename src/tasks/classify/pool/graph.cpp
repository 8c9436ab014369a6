#include "tasks/classify/pool/graph.hpp"

#include "base/parallel.hpp"
#include "solvers/coding/partial.hpp"
#include "solvers/coding/shortlist.hpp"
#include "numeric/subspace.hpp"
#include "pipeline/batches.hpp"

namespace vicinal {
namespace {

/// Many values are compared by their angle. Of a few, the length is too much to lose.
Mat at_unit_length(Mat points) {
  if (DataStats{.features = points.cols()}.is_table()) {
    return points / std::sqrt(points.rowwise().squaredNorm().mean() + 1e-30F);
  }
  normalise_rows(points);
  return points;
}

/// One view's rows, about the mean of some of them.
struct CentredView {
  CentredView(View own, const Hypothesis& some) : view(std::move(own)) {
    const Mat rows = described(some);
    mean = column_means(rows);
    const Row deviations = (rows.rowwise() - mean).colwise().stableNorm();
    scales = is_table() || view.scaling == "standard"
                 ? Row((deviations.array() > 0).select(deviations, 1))
                 : Row(Row::Constant(mean.size(), deviations.stableNorm() + 1e-30F));
  }

  [[nodiscard]] bool is_table() const { return DataStats{.features = view.features}.is_table(); }

  [[nodiscard]] Mat described(const Hypothesis& hypothesis) const {
    Mat rows = view.describe ? view.describe(hypothesis) : hypothesis.smooth;
    for (Index i = 0; i < rows.rows() && !is_table() && view.scaling == "unit"; ++i) {
      rows.row(i).stableNormalize();
    }
    return rows;
  }

  [[nodiscard]] Mat operator()(const Hypothesis& hypothesis) const {
    Mat rows = (described(hypothesis).rowwise() - mean).array().rowwise() / scales.array();
    if (!is_table()) {
      normalise_rows(rows);
    }
    // Raw values are the first to follow the light or the baseline.
    return (view.describe ? view.prior : 0.3F) * rows;
  }

  View view;
  Row mean;
  Row scales;
};

} // namespace

Mat pool_points(const FittedKind& kind, const MatRef& samples, int seed) {
  constexpr Index enough_for_axes = 1500;
  constexpr Index most_axes = 250;
  const Indices all = all_indices(samples.rows());
  const Hypothesis some =
      kind.first_hypothesis(take_rows(samples, Random(seed).choose(all, enough_for_axes)));
  std::vector<CentredView> views;
  for (const View& view : kind.views()) {
    views.emplace_back(view, some);
  }
  const auto described = [&](const Hypothesis& hypothesis) {
    Mat rows(hypothesis.samples.rows(), 0);
    for (const CentredView& view : views) {
      rows = hstack(rows, view(hypothesis));
    }
    return rows;
  };
  const Mat rows = described(some);
  const Row mean = column_means(rows);
  const MatD found = principal_axes((rows.rowwise() - mean).cast<double>()).vectors;
  const Index rank = std::min({found.rows(), most_axes, (samples.rows() + 1) / 2});
  const Mat axes = rank > 0 ? Mat(found.topRows(rank).cast<float>()) : Mat::Zero(1, rows.cols());
  Matrix points = map_batches(samples, all, [&](const Mat& batch) {
    return times_t(Mat(described(kind.first_hypothesis(batch)).rowwise() - mean), axes);
  });
  return mapped(points);
}

PoolGraph::PoolGraph(Mat given) : points(std::move(given)) {
  connect(at_unit_length(points));
  for (int round = 0; round < 2; ++round) {
    report_progress("linking the pool", round + 1, 3);
    connect(whitened(neighbour_scatter, 0.5F));
  }
}

/// Each point is coded over its neighbours, as a query is over atoms. Its largest weights are its
/// edges.
void PoolGraph::connect(const Mat& places) {
  constexpr Index shortlist = 30;
  constexpr Index kept = 10;
  const Index size = places.rows();
  const Neighbours near = nearest_within(places, shortlist, std::not_equal_to());
  std::vector<Eigen::Triplet<float, Index>> edges(size * kept, {0, 0, 0});
  parallel_chunks(size, 256, [&](Index first, Index count) {
    for (Index i = first; i < first + count && size > 1; ++i) {
      Indices others(near[i].size());
      std::ranges::transform(near[i], others.begin(), &Neighbour::index);
      const Mat offsets = take_rows(places, others).rowwise() - places.row(i);
      const Row gaps = offsets.rowwise().squaredNorm();
      const Row code =
          affine_weights(offsets, (gaps.array() / (gaps.mean() + 1e-20F)).cube() + 1e-3F, 0.8F);
      const Indices largest = most_alike(code, kept);
      const Row shares = code(largest).cwiseMax(0).cwiseAbs2();
      for (Index k = 0; k < shares.size(); ++k) {
        edges[i * kept + k] = {i, others[largest[k]], shares[k] / shares.sum() / 2};
      }
    }
  });
  Codes directed(size, size);
  directed.setFromTriplets(edges.begin(), edges.end());
  weights = directed + Codes(directed.transpose());
  degrees = (weights * Eigen::VectorXf::Ones(size)).cwiseMax(1e-6F);
  neighbour_scatter =
      t_times(points, Mat(degrees.asDiagonal() * points - decoded(weights, points)));
  neighbour_scatter /= std::max(neighbour_scatter.trace(), 1e-30F);
}

Mat PoolGraph::whitened(const Mat& scatter, float shrinkage) const {
  const float ridge = shrinkage * scatter.trace() / static_cast<float>(scatter.rows()) + 1e-10F;
  return at_unit_length(Cholesky(scatter, ridge).whiten(points));
}

/// Jacobi's iteration only adds, so it keeps the tiny values that decide far from any source.
Mat PoolGraph::spread(const Mat& sources, float reach) const {
  const auto steps = static_cast<int>(3 / (1 - reach));
  const Eigen::VectorXf scales = reach / degrees.array();
  Mat found(sources.rows(), sources.cols());
  parallel_chunks(sources.cols(), 64, [&](Index first, Index count) {
    Mat reached = Mat::Zero(sources.rows(), count);
    for (int step = 0; step < steps; ++step) {
      check_stop();
      reached = decoded(weights, reached) + sources.middleCols(first, count);
      reached = (scales.asDiagonal() * reached).cwiseMax(1e-20F);
    }
    found.middleCols(first, count) = reached;
  });
  return found;
}

} // namespace vicinal
