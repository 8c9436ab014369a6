#include "numeric/order.hpp"

#include "numeric/blas.hpp"

#include <array>

namespace vicinal {

Mat some_rows(const MatRef& samples, Index values) {
  constexpr Index fewest = 4; // so that they have a mean to differ from
  const Index count =
      std::clamp<Index>(values / samples.cols(), std::min(samples.rows(), fewest), samples.rows());
  return samples(Eigen::seqN(0, count, samples.rows() / count), Eigen::all);
}

float jaggedness(Row values) {
  values = (values.array() - values.mean()).matrix().stableNormalized();
  const Index steps = values.size() - 1;
  return values.isZero(0) ? 1 : (values.head(steps) - values.tail(steps)).squaredNorm() / 2;
}

bool lines_tell_more(const MatRef& samples, Index line, Index step) {
  constexpr Index enough_values = 50'000;
  constexpr double least_gain = 0.02; // a picture under heavy noise still gains so much
  constexpr double by_chance = 20;    // chi squared seldom passes it, at 6 degrees of freedom
  constexpr Index along_line = 4;
  const std::array lags{-2 * step,    -step,       step, 2 * step,    -line - step, -line,
                        -line + step, line - step, line, line + step, Index{0}};
  const Index margin = line + step;
  const Index inner = samples.cols() - 2 * margin;
  if (inner < 1 || line < 2 * step) {
    return false;
  }
  MatD rows = some_rows(samples, enough_values).cast<double>();
  if (rows.rows() > 1) {
    rows.rowwise() -= rows.colwise().mean().eval();
  }
  MatD shifted(std::ssize(lags), rows.rows() * inner);
  for (Index k = 0; const Index lag : lags) {
    MatD::Map(shifted.row(k++).data(), rows.rows(), inner) = rows.middleCols(margin + lag, inner);
  }
  const MatD gram = row_gram(shifted);
  const Index last = gram.rows() - 1;
  const double rounding = 1e-10 * gram.trace() + std::numeric_limits<double>::min();
  const auto error_with = [&](Index count) {
    return gram(last, last) + rounding -
           Cholesky<double>(gram.topLeftCorner(count, count), rounding)
               .whiten(gram.bottomLeftCorner(1, count))
               .squaredNorm();
  };
  return 1 - error_with(last) / error_with(along_line) >
         least_gain + by_chance / static_cast<double>(shifted.cols());
}

} // namespace vicinal
