#include "solvers/regression/pls.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"

namespace vicinal {

MatD fit_pls(const MatRef& samples, const Row& targets, Index components, bool standardised) {
  constexpr double rounding = 1e-14; // of the first component's energy
  const Index features = samples.cols();
  const RowD means = samples.cast<double>().colwise().mean();
  MatD left = samples.cast<double>().rowwise() - means;
  const RowD lengths = left.colwise().norm();
  const RowD scales =
      (lengths.array() > 0 && RowD::Constant(features, standardised ? 1 : 0).array() > 0)
          .select(lengths, 1);
  left.array().rowwise() /= scales.array();
  const double mean = targets.cast<double>().mean();
  const MatD centred = targets.cast<double>().array() - mean;

  MatD loadings = MatD::Zero(components, features);
  MatD rotations = loadings;
  MatD found(components, features + 1);
  RowD sum = RowD::Zero(features);
  double first_energy = 0;
  for (Index k = 0; k < components; ++k) {
    check_stop();
    const MatD weights = times(centred, left).stableNormalized();
    const MatD scores = times_t(weights, left);
    const double energy = scores.squaredNorm();
    first_energy = std::max(first_energy, energy);
    if (energy > rounding * first_energy) {
      loadings.row(k) = times(scores, left) / energy;
      rotations.row(k) = weights - times(times_t(weights, loadings), rotations);
      left -= scores.row(0).transpose() * loadings.row(k);
      sum += scores.row(0).dot(centred.row(0)) / energy * rotations.row(k).cwiseQuotient(scales);
    }
    found.row(k) << sum, mean - sum.dot(means);
  }
  return found;
}

MatD pls_estimates(const MatD& coefficients, const MatRef& samples) {
  return times_t(MatD(samples.cast<double>()), MatD(coefficients.leftCols(samples.cols())))
             .rowwise() +
         coefficients.col(samples.cols()).transpose();
}

} // namespace vicinal
