#pragma once

#include "kinds/kinds.hpp"
#include "pipeline/preprocessing.hpp"

namespace vicinal {

/// What is inspected of one kind of sample.
struct Aspect {
  /// Of the places. A row holds all places of one channel, then of the next.
  ImageShape grid;
  std::function<Mat(const Hypothesis&)> describe;
  /// From the good rows, what gives the squared errors of others, on the grid. Row i may not use
  /// the good row `excluded[i]`, unless that is -1.
  using Errors = std::function<Mat(const Mat& rows, const Indices& excluded)>;
  std::function<Errors(const Mat& good)> explain;
  /// The mean over each place's neighbourhood.
  std::function<Row(const Row&)> pool = std::identity();
  /// A sample's score is the mean of this share of its places, the worst.
  float worst_share;
  /// Whether good samples stray more at some places than at others.
  bool places_differ = true;
};

/// `patches` is how many an encoder gives along each side, or 0. Flat rows are preprocessed.
Aspect aspect_of(const InputKind& input, Index patches, const Preprocessing& preprocessing);

} // namespace vicinal
