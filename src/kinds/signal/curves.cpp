#include "kinds/signal/curves.hpp"

#include "kinds/picture/plane.hpp"

namespace vicinal {

Mat smoothed(const MatRef& rows, Index size, float sigma) {
  const Mat columns = rows.transpose();
  Mat result(size, rows.rows());
  Taps::gaussian(rows.cols(), size, sigma).apply(columns.data(), rows.rows(), result.data());
  return result.transpose();
}

Row running_median(const Row& values) {
  const Index last = values.size() - 1;
  Row medians(values.size());
  for (Index j = 0; j <= last; ++j) {
    const auto at = [&](Index k) {
      return values[std::max<Index>(last - std::abs(last - std::abs(k)), 0)];
    }; // mirrored at the ends
    const auto [a, b] = std::minmax({at(j - 2), at(j - 1)});
    const auto [c, d] = std::minmax({at(j + 1), at(j + 2)});
    const auto [low, high] = std::minmax({std::max(a, c), std::min(b, d)});
    medians[j] = std::clamp(values[j], low, high);
  }
  return medians;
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

Row shifted(const Row& values, float by) {
  const auto whole = static_cast<Index>(std::floor(by));
  const float t = by - std::floor(by);
  // Catmull and Rom's cubic, which blurs less than a straight line does.
  const std::array weights{t * (t * (2 - t) - 1) / 2, (t * t * (3 * t - 5) + 2) / 2,
                           t * (t * (4 - 3 * t) + 1) / 2, t * t * (t - 1) / 2};
  Row moved = Row::Zero(values.size());
  for (Index j = 0; j < values.size(); ++j) {
    for (Index k = t > 0 ? 0 : 1; k < (t > 0 ? 4 : 2); ++k) {
      moved[j] += weights[k] * values[std::clamp<Index>(j + whole + k - 1, 0, values.size() - 1)];
    }
  }
  return moved;
}

Mat polynomials(Index size, Index degree) {
  MatD basis = MatD::Ones(std::min(degree + 1, size), size);
  for (Index k = 0; k < basis.rows(); ++k) {
    if (k > 0) {
      basis.row(k) = basis.row(k - 1).cwiseProduct(RowD::LinSpaced(size, -1, 1));
    }
    for (Index lower = 0; lower < k; ++lower) {
      basis.row(k) -= basis.row(k).dot(basis.row(lower)) * basis.row(lower);
    }
    basis.row(k).normalize();
  }
  return basis.cast<float>();
}

} // namespace vicinal
