#include "tasks/classify/pool/graph.hpp"

#include "base/parallel.hpp"
#include "numeric/subspace.hpp"
#include "pipeline/batches.hpp"
#include "solvers/coding/partial.hpp"
#include "solvers/coding/shortlist.hpp"

namespace vicinal {
namespace {

constexpr float pool_epsilon = 1e-30F; // for points that are all alike
constexpr float least_degree = 1e-6F;  // a divisor

/// Many values are compared by their angle. Of a few, the length is too much to lose.
Mat at_unit_length(Mat points) {
  if (DataStats{.features = points.cols()}.is_table()) {
    return points / std::sqrt(points.rowwise().squaredNorm().mean() + pool_epsilon);
  }
  normalise_rows(points);
  return points;
}

/// One view's rows, about the mean of some of them.
struct CentredView {
  /// Columns in no known order may be in any units, so each is standardised.
  CentredView(View own, const Hypothesis& some, bool is_alone)
      : view(std::move(own)), has_units(is_alone || view.scaling == "standard" || view.kernel),
        keeps_length(is_alone) {
    const Mat rows = described(some);
    mean = column_means(rows);
    const Row deviations = (rows.rowwise() - mean).colwise().stableNorm();
    scales = has_units ? Row((deviations.array() > 0).select(deviations, 1))
                       : Row(Row::Constant(mean.size(), deviations.stableNorm() + pool_epsilon));
  }

  [[nodiscard]] Mat described(const Hypothesis& hypothesis) const {
    Mat rows = view.describe ? view.describe(hypothesis) : hypothesis.smooth;
    for (Index i = 0; i < rows.rows() && !has_units; ++i) {
      rows.row(i).stableNormalize();
    }
    return rows;
  }

  [[nodiscard]] Mat operator()(const Hypothesis& hypothesis) const {
    Mat rows = (described(hypothesis).rowwise() - mean).array().rowwise() / scales.array();
    if (!keeps_length) {
      normalise_rows(rows);
    }
    // Raw values are the first to follow the light or the baseline.
    constexpr float raw_prior = 0.3F;
    return (view.describe ? view.prior : raw_prior) * rows;
  }

  View view;
  bool has_units;
  bool keeps_length;
  Row mean;
  Row scales;
};

} // namespace

Mat pool_points(const FittedKind& kind, const std::vector<View>& catalogue, const MatRef& samples,
                int seed) {
  // Two bounds on the time, which grows with their squares or faster.
  constexpr Index enough_for_axes = 1500;
  constexpr Index most_axes = 250;
  const Indices all = all_indices(samples.rows());
  const Hypothesis some =
      kind.first_hypothesis(take_rows(samples, Random(seed).choose(all, enough_for_axes)));
  std::vector<CentredView> views;
  views.reserve(catalogue.size());
  for (View view : catalogue) {
    Random random(seed);
    view.describe = view.open ? view.open(view.learn(some.smooth, random)) : view.describe;
    views.emplace_back(view, some, catalogue.size() == 1);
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
  constexpr int rounds = 2;
  constexpr float shrinkage = 0.5F; // less trusts the last graph more
  for (int round = 0; round < rounds; ++round) {
    report_progress("linking the pool", round + 1, rounds + 1);
    connect(whitened(neighbour_scatter, shrinkage));
  }
}

/// Each point is coded over its neighbours, as a query is over atoms. Its largest weights are its
/// edges.
void PoolGraph::connect(const Mat& places) {
  // Empirical. More edges link the pool more widely, and across classes too.
  constexpr Index shortlist = 30;
  constexpr Index kept = 10;
  // The second is for duplicates.
  constexpr float locality = 0.8F;
  constexpr float least_penalty = 1e-3F;
  constexpr float least_gap = 1e-20F; // a divisor
  constexpr Index rows_per_task = 256;
  const Index size = places.rows();
  const Neighbours near = nearest_within(places, shortlist, std::not_equal_to());
  std::vector<Eigen::Triplet<float, Index>> edges(size * kept, {0, 0, 0});
  parallel_chunks(size, rows_per_task, [&](Index first, Index count) {
    for (Index i = first; i < first + count && size > 1; ++i) {
      Indices others(near[i].size());
      std::ranges::transform(near[i], others.begin(), &Neighbour::index);
      const Mat offsets = take_rows(places, others).rowwise() - places.row(i);
      const Row gaps = offsets.rowwise().squaredNorm();
      const Row code = affine_weights(
          offsets, (gaps.array() / (gaps.mean() + least_gap)).cube() + least_penalty, locality);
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
  degrees = (weights * Eigen::VectorXf::Ones(size)).cwiseMax(least_degree);
  neighbour_scatter =
      t_times(points, Mat(degrees.asDiagonal() * points - decoded(weights, points)));
  neighbour_scatter /= std::max(neighbour_scatter.trace(), pool_epsilon);
}

PoolGraph PoolGraph::subset(const Indices& rows) const {
  const Codes chosen = Classes{rows, points.rows()}.indicator();
  PoolGraph part = *this;
  part.points = take_rows(points, rows);
  part.weights = chosen * weights * Codes(chosen.transpose());
  part.degrees = (part.weights * Eigen::VectorXf::Ones(chosen.rows())).cwiseMax(least_degree);
  return part;
}

Mat PoolGraph::whitened(const Mat& scatter, float shrinkage) const {
  constexpr float least_ridge = 1e-10F; // for a scatter of 0
  const float ridge =
      shrinkage * scatter.trace() / static_cast<float>(scatter.rows()) + least_ridge;
  return at_unit_length(Cholesky(scatter, ridge).whiten(points));
}

/// Jacobi's iteration only adds, so it keeps the tiny values that decide far from any source.
Mat PoolGraph::spread(const Mat& sources, float reach) const {
  constexpr float mean_walks = 3;      // all but e⁻³ of the walks have ended by then
  constexpr float least_mass = 1e-20F; // so that what no walk reaches still has shares
  constexpr Index columns_per_task = 64;
  const auto steps = static_cast<int>(mean_walks / (1 - reach));
  const Eigen::VectorXf scales = reach / degrees.array();
  Mat found(sources.rows(), sources.cols());
  parallel_chunks(sources.cols(), columns_per_task, [&](Index first, Index count) {
    Mat reached = Mat::Zero(sources.rows(), count);
    for (int step = 0; step < steps; ++step) {
      check_stop();
      reached = decoded(weights, reached) + sources.middleCols(first, count);
      reached = (scales.asDiagonal() * reached).cwiseMax(least_mass);
    }
    found.middleCols(first, count) = reached;
  });
  return found;
}

} // namespace vicinal
