#include "solvers/dictionary/ridge_classifier.hpp"

#include "base/parallel.hpp"

namespace vicinal {

RidgeClassifier fit_ridge_classifier(const Codes& codes, const Classes& classes, float ridge,
                                     int max_steps) {
  const auto column_dots = [](const Mat& a, const Mat& b) -> Row {
    return column_means(a.cwiseProduct(b)).cwiseMax(1e-30F);
  };
  Mat residual = Mat(codes.transpose() * classes.indicator());
  Mat direction = residual;
  Mat weights = Mat::Zero(residual.rows(), residual.cols());
  Row size = column_dots(residual, residual);
  const float small_enough = 1e-7F * size.sum() + 1e-25F;
  for (int step = 0; step < max_steps; ++step) {
    if (size.sum() <= small_enough) {
      return {weights, {true, step}};
    }
    check_stop();
    const Mat image = codes.transpose() * Mat(codes * direction) + ridge * direction;
    const Row stride = size.cwiseQuotient(column_dots(direction, image));
    weights += direction * stride.asDiagonal();
    residual -= image * stride.asDiagonal();
    const Row next_size = column_dots(residual, residual);
    direction = residual + direction * next_size.cwiseQuotient(size).asDiagonal();
    size = next_size;
  }
  return {weights, {false, max_steps}};
}

} // namespace vicinal
