#include "kinds/signal/signal.hpp"
#include "numeric/axis.hpp"
#include "numeric/blas.hpp"

namespace vicinal {
namespace {

/// 0 for a straight line, and 1 for values in no order.
float jaggedness(Row values) {
  values = (values.array() - values.mean()).matrix().stableNormalized();
  const Index steps = values.size() - 1;
  return values.isZero(0) ? 1 : (values.head(steps) - values.tail(steps)).squaredNorm() / 2;
}

Row ranks_of(const Row& values) {
  Row sorted = values;
  std::sort(sorted.begin(), sorted.end());
  return values.unaryExpr([&](float value) {
    return static_cast<float>(std::lower_bound(sorted.begin(), sorted.end(), value) -
                              sorted.begin());
  });
}

/// Ranks see past spikes, and the values themselves past the noise between peaks.
float usual_jaggedness(const Mat& rows) {
  Row each(rows.rows());
  for (Index i = 0; i < rows.rows(); ++i) {
    each[i] = std::min(jaggedness(rows.row(i)), jaggedness(ranks_of(rows.row(i))));
  }
  return quantile(each, 0.5F);
}

/// Noise is jagged too, but unlike an embedding it is not alike from one row to another.
bool ends_in_embedding(const Mat& rows) {
  constexpr Index size = 128, fewest_rows = 4;
  constexpr float disordered = 0.8F;
  constexpr float alike = 2.5F / size; // unrelated rows' squared cosine is about 1 / size
  if (rows.cols() < 2 * size || rows.rows() < fewest_rows) {
    return false;
  }
  Mat ends = rows.rightCols(size);
  for (auto end : ends.rowwise()) {
    end = (end.array() - end.mean()).matrix().stableNormalized();
  }
  const auto count = static_cast<float>(rows.rows());
  const float likeness =
      (row_gram(ends).squaredNorm() - ends.squaredNorm()) / (count * (count - 1));
  return usual_jaggedness(ends) > disordered && likeness > alike;
}

} // namespace

bool are_signals(const MatRef& samples) {
  constexpr Index enough_values = 100'000, fewest_rows = 4, most_rows = 100;
  // Empirical. With the mean taken off, more of a row is noise, so more is allowed.
  constexpr float smooth = 0.35F, smooth_about_mean = 0.7F;
  const Index count =
      std::clamp<Index>(enough_values / samples.cols(), std::min(samples.rows(), fewest_rows),
                        std::min(samples.rows(), most_rows));
  const Mat some = samples(Eigen::seqN(0, count, samples.rows() / count), Eigen::all);
  // A table's columns may be in order of size, but its rows do not differ smoothly.
  return samples.cols() >= shortest_signal && usual_jaggedness(some) < smooth &&
         usual_jaggedness(some.rowwise() - column_means(some)) < smooth_about_mean &&
         !ends_in_embedding(some);
}

} // namespace vicinal
