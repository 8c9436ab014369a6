#pragma once

#include "numeric/classes.hpp"
#include "numeric/neighbours.hpp"

namespace vicinal {

/// Edge weights between samples, with no self-loops.
using Graph = Eigen::SparseMatrix<double, Eigen::RowMajor, Index>;

/// Each sample's nearest others. There may be fewer than `count`.
Neighbours nearest_others(const MatRef& samples, Index count);
Neighbours nearest_classmates(const MatRef& samples, const Classes& classes, Index count);
Neighbours nearest_strangers(const MatRef& samples, const Classes& classes, Index count);

/// Weight 1 from each sample to each of its neighbours.
Graph directed(const Neighbours& neighbours);
/// Weight 1 where either end picks the other.
Graph undirected(const Neighbours& neighbours);

/// Weights each edge by its squared length.
Graph squared_lengths(Graph edges, const MatD& samples);
/// Weights each edge by exp(-d² / t), where t is `bandwidth` times the edges' mean d².
Graph heat(const Graph& edges, const MatD& samples, double bandwidth);

/// The diagonal matrix of row sums, D(W).
Graph degrees(const Graph& weights);
/// D(W) - W
Graph laplacian(const Graph& weights);

/// All squared shortest paths. An unreachable pair counts as twice the longest path.
Mat squared_geodesics(const Graph& squared_edges);

} // namespace vicinal
