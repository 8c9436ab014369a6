#include "pipeline/fitted_kind.hpp"

namespace vicinal {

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

Row misfit_after(const Hypothesis& hypothesis, float full_move, float per_noise) {
  constexpr float by_moves = 0.18F; // empirical
  const Row moves = (hypothesis.poses.rowwise().norm().array() / full_move).square().min(1.0F);
  return (1 - by_moves * moves.array()) * (-per_noise * hypothesis.noise.array()).exp();
}

Hypothesis FittedKind::first_hypothesis(const Mat& given, Step skipped) const {
  const Mat samples = conformed(given);
  const auto values = samples.leftCols(samples.cols() - embedding());
  Hypothesis hypothesis{values,
                        values,
                        Mat::Zero(samples.rows(), 4),
                        Row::Zero(samples.rows()),
                        samples.rightCols(embedding()),
                        values};
  if (skipped != Step::mending || samples.hasNaN()) {
    mend(hypothesis);
  }
  return hypothesis;
}

} // namespace vicinal
