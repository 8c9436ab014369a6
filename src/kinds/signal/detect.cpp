#include "kinds/signal/signal.hpp"
#include "numeric/axis.hpp"
#include "numeric/blas.hpp"
#include "numeric/order.hpp"

namespace vicinal {
namespace {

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

/// A signal's neighbouring values vary about as much as each other, even in a few samples.
bool has_mixed_units(const Mat& rows) {
  constexpr float usual_ratio = 2.5F;
  const Row spreads = (rows.colwise().maxCoeff() - rows.colwise().minCoeff())
                          .array()
                          .max(std::numeric_limits<float>::min())
                          .log();
  const Index steps = spreads.size() - 1;
  return quantile((spreads.head(steps) - spreads.tail(steps)).cwiseAbs(), 0.5F) >
         std::log(usual_ratio);
}

/// Noise is jagged too, but unlike an embedding it is not alike from one row to another.
bool ends_in_embedding(const Mat& rows) {
  constexpr Index size = 128;
  constexpr Index fewest_rows = 4;
  constexpr float disordered = 0.8F;
  constexpr float alike = 3.5F / size; // the steps of noise have a squared cosine of 1.5 / size
  if (rows.cols() < 2 * size || rows.rows() < fewest_rows) {
    return false;
  }
  // Steps leave out the tail of a peak, which rows do share.
  Mat ends = rows.rightCols(size) - rows.middleCols(rows.cols() - size - 1, size);
  for (auto end : ends.rowwise()) {
    end = (end.array() - end.mean()).matrix().stableNormalized();
  }
  const auto count = static_cast<float>(rows.rows());
  const float likeness =
      (row_gram(ends).squaredNorm() - ends.squaredNorm()) / (count * (count - 1));
  return usual_jaggedness(rows.rightCols(size)) > disordered && likeness > alike;
}

} // namespace

std::optional<Odds> odds_of_signals(const MatRef& samples) {
  // Ranks take time.
  constexpr Index enough_values = 100'000;
  constexpr Index most_rows = 100;
  // Empirical. With the mean taken off, more of a row is noise, so more is allowed.
  constexpr float smooth = 0.35F;
  constexpr float smooth_about_mean = 0.7F;
  constexpr float ordered = 0.85F;
  if (samples.cols() < shortest_series) {
    return {};
  }
  const Mat some = some_rows(samples, std::min(enough_values, most_rows * samples.cols()));
  // A table's columns may be in order of size, but its rows do not differ smoothly.
  const float about_mean = usual_jaggedness(some.rowwise() - column_means(some));
  const bool is_smooth = usual_jaggedness(some) < smooth;
  if (samples.cols() >= shortest_signal && about_mean < smooth_about_mean && is_smooth &&
      !ends_in_embedding(some) && !has_mixed_units(some)) {
    return Odds::likely;
  }
  return (about_mean < ordered || is_smooth) && !has_mixed_units(some)
             ? std::optional(Odds::possible)
             : std::nullopt;
}

} // namespace vicinal
