#include "pipeline/fitted_kind.hpp"

#include "numeric/curves.hpp"

namespace vicinal {

Hypothesis FittedKind::first_hypothesis(const Mat& given, Step skipped) const {
  const Mat samples = conformed(given);
  Hypothesis hypothesis = Hypothesis::of(samples, embedding());
  if (skipped != Step::mending || samples.hasNaN()) {
    remove_noise(hypothesis);
  }
  return hypothesis;
}

Mat FittedKind::despiked(const Mat& given) const {
  Mat samples = interpolated_rows(given);
  for (const Correction& correction : corrections(Step::nothing)) {
    for (Index i = 0; i < samples.rows() && correction.applies; ++i) {
      if (correction.applies(given.row(i))) {
        samples.row(i) = correction.apply(Hypothesis::of(given.row(i))).front().repaired;
      }
    }
  }
  return samples;
}

} // namespace vicinal
