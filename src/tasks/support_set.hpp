#pragma once

#include "kinds/kind.hpp"
#include "pipeline/estimator.hpp"

namespace vicinal {

/// Some of the training samples, and what their kind learned from them.
struct SupportSet {
  /// "samples" with their "classes" and "groups", unless the model keeps none; and the kind's own
  /// arrays.
  State state = {};
  Labels names = {};

  /// Keeps those rows of the examples. `earlier` is what was kept before an enrolment.
  static SupportSet of(const Kind& kind, const Examples& examples, const Indices& rows,
                       const State& earlier = {});
  /// The rows that show a kind what is usual: all of a library, and else a few thousand at most.
  static Indices enough_of(const Kind& kind, const Examples& examples, int seed);

  [[nodiscard]] bool has_classes() const { return state.has("classes"); }
  /// Throws unless they suit the kind, and so many classes.
  [[nodiscard]] Examples examples(const Kind& kind, Index classes) const;
};

} // namespace vicinal
