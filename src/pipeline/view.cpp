#include "pipeline/view.hpp"

namespace vicinal {

Hypothesis Hypothesis::of(const MatRef& samples, Index embedding) {
  const auto values = samples.leftCols(samples.cols() - embedding);
  return {values,
          values,
          Mat::Zero(samples.rows(), 4),
          Row::Zero(samples.rows()),
          samples.rightCols(embedding),
          values};
}

Hypothesis Hypothesis::rows(const Indices& chosen) const {
  const auto some = [&](const Mat& all) { return take_rows(all, chosen); };
  return {some(samples), some(smooth), some(poses), noise(chosen), some(embedding), some(repaired)};
}

void Hypothesis::set_row(Index row, const Hypothesis& other, Index from) {
  samples.row(row) = other.samples.row(from);
  smooth.row(row) = other.smooth.row(from);
  poses.row(row) = other.poses.row(from);
  repaired.row(row) = other.repaired.row(from);
}

} // namespace vicinal
