#include "pipeline/fitted_kind.hpp"

namespace vicinal {

Hypothesis FittedKind::first_hypothesis(const Mat& given, Step skipped) const {
  const Mat samples = conformed(given);
  Hypothesis hypothesis = Hypothesis::of(samples, embedding());
  if (skipped != Step::mending || samples.hasNaN()) {
    mend(hypothesis);
  }
  return hypothesis;
}

} // namespace vicinal
