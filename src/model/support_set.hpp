#pragma once

#include "kinds/kinds.hpp"
#include "pipeline/estimator.hpp"

namespace vicinal {

/// Some of the training samples, and what their kind learned from them.
struct SupportSet {
  InputKind input;
  /// "samples" with their "classes" and "groups", unless the model keeps none; and the kind's own
  /// arrays.
  State state;
  Labels names = {};

  /// Keeps up to about 3,000 of the examples, and all of a library of signals.
  static SupportSet of(const InputKind& input, const Examples& examples, int seed,
                       const State& earlier = {}, bool keeps_all = false);
  [[nodiscard]] Examples examples(Index classes) const;
  [[nodiscard]] std::shared_ptr<const FittedKind> kind() const;
};

} // namespace vicinal
