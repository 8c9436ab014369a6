#pragma once

#include "numeric/matrix.hpp"

namespace vicinal {

struct Threshold {
  /// The score below which a sample is faulty.
  float score;
  /// The share of good samples that may fall below it.
  double rate;
};

/// Moves a threshold as far as the scores of `faulty` samples give cause: up among the `good` ones,
/// which are in order, to catch those that would pass; or, if none would, part of the way down
/// towards them, by at most `most_slack` in the scores' log odds.
Threshold moved_for_faults(Threshold best, const Row& good, const Row& faulty, float most_slack);

} // namespace vicinal
