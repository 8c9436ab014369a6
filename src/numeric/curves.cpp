#include "numeric/curves.hpp"

#include "numeric/plane.hpp"

#include <numbers>

namespace vicinal {

Mat smoothed(const MatRef& rows, Index size, float sigma) {
  const Mat columns = transposed(rows);
  Mat result(size, rows.rows());
  Taps::gaussian(rows.cols(), size, sigma).apply(columns.data(), rows.rows(), result.data());
  return transposed(result);
}

Mat derivatives(const Mat& rows) {
  Mat slopes = Mat::Zero(rows.rows(), rows.cols());
  if (const Index inner = rows.cols() - 2; inner > 0) {
    slopes.middleCols(1, inner) = (rows.rightCols(inner) - rows.leftCols(inner)) / 2;
    slopes.col(0) = slopes.col(1);
    slopes.col(inner + 1) = slopes.col(inner);
  }
  return slopes;
}

Mat with_gaps_of(const Mat& signals, Mat rows) {
  for (Index i = 0; i < rows.rows(); ++i) {
    const bool has_gaps = std::isnan(signals.row(i).sum());
    for (Index j = 0; has_gaps && j < rows.cols(); ++j) {
      if (std::isnan(signals(i, (2 * j + 1) * signals.cols() / (2 * rows.cols())))) {
        rows(i, j) = NAN;
      }
    }
  }
  return rows;
}

Row interpolated(Row values) {
  const Index size = values.size();
  for (Index first = 0; first < size; ++first) {
    Index end = first;
    while (end < size && std::isnan(values[end])) {
      ++end;
    }
    if (end > first) {
      const float right = end < size ? values[end] : first > 0 ? values[first - 1] : 0;
      const float left = first > 0 ? values[first - 1] : right;
      values.segment(first, end - first) =
          Row::LinSpaced(end - first + 2, left, right).segment(1, end - first);
      first = end;
    }
  }
  return values;
}

Mat interpolated_rows(Mat signals) {
  for (auto signal : signals.rowwise()) {
    if (std::isnan(signal.sum())) {
      signal = interpolated(signal);
    }
  }
  return signals;
}

Row shifted(const Row& values, float by) {
  const auto whole = static_cast<Index>(std::floor(by));
  const float t = by - std::floor(by);
  // Catmull and Rom's cubic, which blurs less than a straight line does.
  const std::array weights{t * (t * (2 - t) - 1) / 2, (t * t * (3 * t - 5) + 2) / 2,
                           t * (t * (4 - 3 * t) + 1) / 2, t * t * (t - 1) / 2};
  const Index size = values.size();
  const Index margin = std::abs(whole) + 2;
  Row padded(size + 2 * margin);
  padded << Row::Constant(margin, values[0]), values, Row::Constant(margin, values[size - 1]);
  Row moved = Row::Zero(size);
  for (Index k = 0; k < 4; ++k) {
    if (weights[k] != 0) {
      moved += weights[k] * padded.segment(margin + whole + k - 1, size);
    }
  }
  return moved;
}

Mat shifted_rows(Mat signals, const Row& shifts) {
  for (Index i = 0; i < signals.rows(); ++i) {
    signals.row(i) = shifted(signals.row(i), shifts[i]);
  }
  return signals;
}

Mat fading_waves(Index size, Index count) {
  Mat waves(count, size);
  for (Index k = 0; k < count; ++k) {
    const auto order = static_cast<float>(k);
    waves.row(k) =
        Row::LinSpaced(size, 0, order * std::numbers::pi_v<float>).array().cos() / (1 + order / 2);
  }
  return waves;
}

Row noise_along(const Mat& signals) {
  constexpr float blurs_per_length = 100;
  const Index points = signals.cols();
  const Mat gaps = signals.rowwise() - column_means(signals);
  const Mat grain = column_means((gaps - smoothed(gaps, points, 1)).cwiseAbs());
  return smoothed(grain, points, 1 + static_cast<float>(points) / blurs_per_length);
}

} // namespace vicinal
