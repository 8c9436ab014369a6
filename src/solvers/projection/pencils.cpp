#include "solvers/projection/pencils.hpp"

#include "base/parallel.hpp"
#include "solvers/coding/shortlist.hpp"

namespace vicinal {
namespace {

Graph within_edges(const Reduced& data, const Classes& classes, const Option<int>& count) {
  return undirected(nearest_classmates(data.points, classes, *count));
}

Graph between_edges(const Reduced& data, const Classes& classes, const Option<int>& count) {
  return undirected(nearest_strangers(data.points, classes, *count));
}

/// `graph` at the total weight of `other`, so that α means the same for any numbers of neighbours.
Graph balanced(const Graph& graph, const Graph& other) {
  return graph * (std::max(other.sum(), 1.0) / std::max(graph.sum(), 1e-300));
}

MatD between_scatter(const Reduced& data, const Classes& classes) {
  const Graph members = classes.indicator().cast<double>().transpose();
  const Eigen::VectorXd sizes = members * Eigen::VectorXd::Ones(members.cols());
  return column_gram(
      MatD(sizes.cwiseMax(1.0).cwiseSqrt().cwiseInverse().asDiagonal() * (members * data.z)));
}

/// Each class's closest pairs with other classes, `per_sample` times its size of them.
Neighbours closest_pairs(const Reduced& data, const Classes& classes, Index per_sample) {
  constexpr Index most_per_sample = 4; // times the mean, which bounds the memory
  Neighbours pairs = nearest_strangers(data.points, classes, most_per_sample * per_sample);
  for (const Indices& rows : classes.members()) {
    std::vector<std::pair<Neighbour, Index>> candidates;
    for (const Index i : rows) {
      for (const Neighbour& neighbour : std::exchange(pairs[i], {})) {
        candidates.emplace_back(neighbour, i);
      }
    }
    std::ranges::stable_sort(candidates, {},
                             [](const auto& pair) { return pair.first.squared_distance; });
    candidates.resize(std::min(std::ssize(candidates), per_sample * std::ssize(rows)));
    for (const auto& [neighbour, i] : candidates) {
      pairs[i].push_back(neighbour);
    }
  }
  return pairs;
}

/// L(a) Z for one class, where a = exp(-d² / sᵢ sⱼ) and s is the distance to the k-th classmate.
/// It works in blocks, so that it never holds all pairs.
Mat locally_scaled_pull(const Mat& points, Index k) {
  Row reach(points.rows());
  std::ranges::transform(nearest_others(points, k), reach.data(), [](const auto& found) {
    return std::max(found.empty() ? 0 : std::sqrt(found.back().squared_distance), 1e-15F);
  });
  const NeighbourSearch search(points);
  Mat pull(points.rows(), points.cols());
  parallel_chunks(points.rows(), 128, [&](Index first, Index size) {
    const auto block = points.middleRows(first, size);
    Mat affinity = search.squared_distances(block);
    for (Index i = 0; i < size; ++i) {
      affinity.row(i) =
          (affinity.row(i).array() / (-reach[first + i] * reach.array())).max(-40.0F).exp();
    }
    pull.middleRows(first, size) =
        affinity.rowwise().sum().asDiagonal() * block - times(affinity, points);
  });
  return pull;
}

} // namespace

Pencil pencil(const PcaOptions& /*options*/, const Reduced& data, const Classes& /*classes*/) {
  return {data.scatter()};
}

Pencil pencil(const LdaOptions& /*options*/, const Reduced& data, const Classes& classes) {
  const MatD between = between_scatter(data, classes);
  const bool spread = classes.largest() > 1; // otherwise the difference is only rounding
  return {between, spread ? MatD(data.scatter() - between) : MatD()};
}

Pencil pencil(const FisherfacesOptions& /*options*/, const Reduced& data, const Classes& classes) {
  const Index kept =
      std::min(std::max(data.z.rows() - classes.count, classes.count - 1), data.z.cols());
  return {between_scatter(data, classes).topLeftCorner(kept, kept),
          data.scatter().topLeftCorner(kept, kept)};
}

Pencil pencil(const LppOptions& options, const Reduced& data, const Classes& classes) {
  const Graph weights =
      classes.count > 0
          ? heat(within_edges(data, classes, options.n_neighbors), data.z, 2)
          : heat(undirected(nearest_others(data.points, *options.n_neighbors)), data.z, 1);
  return {data.form(weights), data.form(degrees(weights))};
}

Pencil pencil(const NpeOptions& options, const Reduced& data, const Classes& /*classes*/) {
  constexpr Locality plain_ridge{.weight = 5e-3F, .sigma = 1e6F};
  const Neighbours neighbours = nearest_others(data.points, *options.n_neighbors);
  const Graph weights =
      shortlist_codes(data.points, data.points, neighbours, plain_ridge).cast<double>();
  return {data.scatter() - column_gram(MatD(data.z - weights * data.z)), data.scatter()};
}

Pencil pencil(const IsopOptions& options, const Reduced& data, const Classes& /*classes*/) {
  const Graph edges = undirected(nearest_others(data.points, *options.n_neighbors));
  const MatD weighted =
      times(squared_geodesics(squared_lengths(edges, data.z)), data.points).cast<double>();
  return {t_times(data.z, weighted) / -2, data.scatter()}; // Z is centred already
}

Pencil pencil(const MfaOptions& options, const Reduced& data, const Classes& classes) {
  return {data.form(laplacian(undirected(closest_pairs(data, classes, *options.n_between)))),
          data.form(laplacian(within_edges(data, classes, options.n_neighbors)))};
}

Pencil pencil(const LdeOptions& options, const Reduced& data, const Classes& classes) {
  return {data.form(laplacian(heat(between_edges(data, classes, options.n_between), data.z, 2))),
          data.form(laplacian(heat(within_edges(data, classes, options.n_neighbors), data.z, 2)))};
}

Pencil pencil(const LfdaOptions& options, const Reduced& data, const Classes& classes) {
  const auto total = static_cast<float>(data.z.rows());
  MatD within(data.z.rows(), data.z.cols());  // L(F_w) Z
  MatD between(data.z.rows(), data.z.cols()); // L(F_b) Z
  for (const Indices& rows : classes.members()) {
    const auto size = static_cast<float>(rows.size());
    Mat points = take_rows(data.points, rows);
    points.rowwise() -= column_means(points);
    const Mat pull = locally_scaled_pull(points, *options.n_neighbors);
    within(rows, Eigen::all) = (pull / size).cast<double>();
    between(rows, Eigen::all) =
        (pull * (1 / total - 1 / size) - points * (size / total)).cast<double>();
  }
  return {data.scatter() + t_times(data.z, between), t_times(data.z, within)};
}

Pencil pencil(const DlaOptions& options, const Reduced& data, const Classes& classes) {
  const Graph patches =
      directed(nearest_classmates(data.points, classes, *options.n_neighbors)) -
      *options.beta * directed(nearest_strangers(data.points, classes, *options.n_between));
  return {-data.form(laplacian(patches + Graph(patches.transpose())))};
}

Pencil pencil(const LsdaOptions& options, const Reduced& data, const Classes& classes) {
  const double alpha = *options.alpha;
  const Graph within = within_edges(data, classes, options.n_neighbors);
  const Graph between = balanced(between_edges(data, classes, options.n_between), within);
  return {data.form(alpha * laplacian(between) + (1 - alpha) * within), data.form(degrees(within))};
}

Pencil pencil(const SlsdaOptions& options, const Reduced& data, const Classes& classes) {
  const double alpha = *options.alpha;
  const Graph similarity = within_edges(data, classes, options.n_neighbors);
  const Graph diversity =
      *options.diversity * (similarity - heat(similarity, data.z, *options.bandwidth));
  const Graph between =
      balanced(heat(between_edges(data, classes, options.n_between), data.z, *options.bandwidth),
               similarity);
  const Graph apart = alpha * laplacian(between) + (1 - alpha) * laplacian(diversity);
  if (*options.orthonormal) {
    return {data.form(apart - (1 - alpha) * laplacian(similarity))};
  }
  return {data.form(apart + (1 - alpha) * similarity), data.form(degrees(similarity))};
}

} // namespace vicinal
