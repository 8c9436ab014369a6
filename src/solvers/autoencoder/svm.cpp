#include "solvers/autoencoder/svm.hpp"

#include "numeric/blas.hpp"
#include "numeric/lbfgs.hpp"

namespace vicinal {

LinearSvm fit_svm(const MatRef& samples, const Classes& classes, float cost) {
  const Index features = samples.cols();
  const Row mean = column_means(samples);
  Mat inputs(samples.rows(), features + 1);
  inputs << samples.rowwise() - mean, Mat::Ones(samples.rows(), 1);
  const Mat signs = 2 * Mat(classes.indicator()).array() - 1;

  // Hidden units are strongly correlated, so the search runs in whitened coordinates.
  const Cholesky whitening(Mat(column_gram(inputs) * (cost / 4)), 1.0F);
  const auto weights_at = [&](const Row& point) {
    return whitening.unwhiten(Mat::Map(point.data(), classes.count, features + 1));
  };
  const auto objective = [&](const Row& point, Row& gradient) {
    Mat weights = weights_at(point);
    const Mat shortfalls = (1 - signs.array() * times_t(inputs, weights).array()).max(0.0F);
    weights.col(features).setZero(); // the bias is free
    const double value =
        weights.cast<double>().squaredNorm() / 2 + cost * shortfalls.cast<double>().squaredNorm();
    multiply(Mat(shortfalls.cwiseProduct(signs)), inputs, Transposed::left, weights, -2 * cost, 1);
    Mat::Map(gradient.data(), classes.count, features + 1) = whitening.whiten(weights);
    return value;
  };
  Row point = Row::Zero(classes.count * (features + 1));
  const Convergence convergence = minimise(objective, point, 2000, 1e-4F);
  const Mat weights = weights_at(point);
  return {weights.leftCols(features),
          weights.col(features).transpose() - times_t(Mat(mean), weights.leftCols(features)),
          convergence};
}

} // namespace vicinal
