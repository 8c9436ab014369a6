#include "solvers/projection/graph.hpp"

#include "base/parallel.hpp"

#include <queue>

namespace vicinal {
namespace {

/// Dijkstra's algorithm.
Row path_lengths(const Graph& edges, Index source) {
  Row lengths = Row::Constant(edges.rows(), INFINITY);
  using Reached = std::pair<float, Index>;
  std::priority_queue<Reached, std::vector<Reached>, std::greater<>> frontier;
  frontier.emplace(lengths[source] = 0, source);
  while (!frontier.empty()) {
    const auto [length, node] = frontier.top();
    frontier.pop();
    for (Graph::InnerIterator edge(edges, node); edge && length == lengths[node]; ++edge) {
      if (const auto onward = static_cast<float>(length + edge.value());
          onward < lengths[edge.col()]) {
        frontier.emplace(lengths[edge.col()] = onward, edge.col());
      }
    }
  }
  return lengths;
}

} // namespace

Neighbours nearest_others(const MatRef& samples, Index count) {
  return nearest_within(samples, count, std::not_equal_to());
}

Neighbours nearest_classmates(const MatRef& samples, const Classes& classes, Index count) {
  const auto members = classes.members();
  Neighbours found(samples.rows());
  parallel_for(classes.count, [&](Index c) {
    const Indices& rows = members[c];
    Neighbours in_class = nearest_others(take_rows(samples, rows), count);
    for (Index i = 0; i < std::ssize(rows); ++i) {
      for (Neighbour& neighbour : in_class[i]) {
        neighbour.index = rows[neighbour.index];
      }
      found[rows[i]] = std::move(in_class[i]);
    }
  });
  return found;
}

Neighbours nearest_strangers(const MatRef& samples, const Classes& classes, Index count) {
  return nearest_within(samples, count,
                        [&](Index i, Index j) { return classes.of[i] != classes.of[j]; });
}

Graph directed(const Neighbours& neighbours) {
  std::vector<Eigen::Triplet<double, Index>> edges;
  for (Index i = 0; i < std::ssize(neighbours); ++i) {
    for (const Neighbour& neighbour : neighbours[i]) {
      edges.emplace_back(i, neighbour.index, 1);
    }
  }
  Graph graph(std::ssize(neighbours), std::ssize(neighbours));
  graph.setFromTriplets(edges.begin(), edges.end());
  return graph;
}

Graph undirected(const Neighbours& neighbours) {
  const Graph picks = directed(neighbours);
  Graph both = picks + Graph(picks.transpose());
  both.coeffs().setOnes();
  return both;
}

Graph squared_lengths(Graph edges, const MatD& samples) {
  for (Index i = 0; i < edges.rows(); ++i) {
    for (Graph::InnerIterator edge(edges, i); edge; ++edge) {
      edge.valueRef() = (samples.row(i) - samples.row(edge.col())).squaredNorm();
    }
  }
  return edges;
}

Graph heat(const Graph& edges, const MatD& samples, double bandwidth) {
  Graph weights = squared_lengths(edges, samples);
  const double width = bandwidth * weights.sum() / static_cast<double>(weights.nonZeros());
  weights.coeffs() = (-weights.coeffs() / (width > 0 ? width : 1)).exp();
  return weights;
}

Graph degrees(const Graph& weights) {
  const Eigen::VectorXd sums = weights * Eigen::VectorXd::Ones(weights.cols());
  return Graph(sums.asDiagonal());
}

Graph laplacian(const Graph& weights) { return degrees(weights) - weights; }

Mat squared_geodesics(const Graph& squared_edges) {
  const Graph edges = squared_edges.cwiseSqrt();
  Mat lengths(edges.rows(), edges.rows());
  parallel_for(edges.rows(),
               [&](Index source) { lengths.row(source) = path_lengths(edges, source); });
  const float longest = lengths.array().isFinite().select(lengths, 0).maxCoeff();
  lengths = lengths.cwiseMin(2 * longest).cwiseAbs2();
  return lengths;
}

} // namespace vicinal
