#include "solvers/projection/manifold.hpp"

#include "solvers/coding/shortlist.hpp"

namespace vicinal {
namespace {

/// The eigenvectors from the smallest value up, but for the unit vector `trivial`. A graph in parts
/// has several values of 0, so that one cannot simply be skipped.
Embedding lowest_solutions(const MatD& matrix, const RowD& trivial) {
  const double above_all = matrix.cwiseAbs().rowwise().sum().maxCoeff() + 1;
  const auto [values, vectors] =
      symmetric_spectrum<double>(-matrix - above_all * trivial.transpose() * trivial);
  return {-values.head(values.size() - 1), vectors.topRows(values.size() - 1)};
}

} // namespace

Codes barycentres(const MatRef& queries, const MatRef& anchors, const Neighbours& neighbours) {
  // A ridge of a thousandth of the trace, and no preference for the nearer.
  return shortlist_codes(
      queries, anchors, neighbours,
      {.weight = 1e-3F * static_cast<float>(neighbours.front().size()), .sigma = 1e6F});
}

Embedding scaled_layout(const Mat& squared_distances) {
  MatD products = squared_distances.cast<double>() / -2;
  products.rowwise() -= products.colwise().mean().eval();
  products.colwise() -= products.rowwise().mean().eval();
  auto [values, vectors] = symmetric_spectrum(std::move(products));
  values = (values.array() > 1e-7 * values[0]).select(values, 0).cwiseMax(0.0);
  return {values, values.cwiseSqrt().asDiagonal() * vectors};
}

Embedding locally_linear_layout(const MatRef& samples, Index neighbours) {
  Graph errors(samples.rows(), samples.rows());
  errors.setIdentity();
  errors -= barycentres(samples, samples, nearest_others(samples, neighbours)).cast<double>();
  return lowest_solutions(errors.transpose() * errors, RowD::Ones(samples.rows()).normalized());
}

Embedding laplacian_layout(const MatRef& samples, Index neighbours) {
  const Graph picks = directed(nearest_others(samples, neighbours));
  const Graph weights = picks + Graph(picks.transpose());
  const RowD roots = (weights * Eigen::VectorXd::Ones(samples.rows())).cwiseSqrt().transpose();
  const Eigen::DiagonalMatrix<double, Eigen::Dynamic> inverse(roots.cwiseInverse().transpose());
  const auto [values, vectors] =
      lowest_solutions(inverse * MatD(laplacian(weights)) * inverse, roots.normalized());
  return {values, vectors * inverse};
}

} // namespace vicinal
