#pragma once

#include "numeric/matrix.hpp"

namespace vicinal {

struct Threshold {
  /// The score below which a sample is faulty.
  float score;
  /// The share of good samples that may fall below it.
  double rate;
};

/// The scores to expect of new good samples.
struct GoodScores {
  GoodScores() = default;
  /// The scores come from so many distinct `parts`. Parts left out as `odd` count as the lowest.
  GoodScores(const Row& own, Index parts, Index odd);

  /// The nearest to that rate which they can promise. New samples like the odd ones will fail too.
  [[nodiscard]] Threshold threshold(double rate) const;

  /// In order.
  Row scores;
  /// With the odd ones.
  Index parts = 0;
  Index odd = 0;
};

/// Moves a threshold as far as the scores of `faulty` samples give cause: up among the `good` ones,
/// which are in order, to catch those that would pass; or, if none would, part of the way down
/// towards them, by at most `most_slack` in the scores' log odds.
Threshold moved_for_faults(Threshold best, const Row& good, const Row& faulty, float most_slack);

/// Whether so many alarms among `count` parts are clearly more than a `rate` explains, which was
/// itself found on only so many `known` parts.
bool are_too_many(Index alarms, Index count, double rate, Index known);

} // namespace vicinal
