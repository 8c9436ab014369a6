#pragma once

#include "pipeline/estimator.hpp"

namespace vicinal {

/// A line for each sample that a model has learned from: two halves of its fingerprint, and its
/// class.
struct SampleIndex {
  Mat lines = Mat(0, 3);

  /// Takes its array out of the state, and checks it.
  static SampleIndex extract(State& state, Index classes);
  /// Adds lines for the labelled examples. Returns their rows, but for those that have one already.
  Indices enter(const Examples& examples, bool once_only);
  /// `renumbering` gives each class its new number, or -1.
  void renumber(const Indices& renumbering);
  [[nodiscard]] Row sizes(Index classes) const;
};

} // namespace vicinal
