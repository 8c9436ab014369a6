#pragma once

#include "numeric/random.hpp"

namespace vicinal {

/// Which patterns occur in a signal, wherever they lie: for each of 84 filters at each of some
/// dilations, the share of places where its response passes each of some levels. This follows
/// MiniRocket (Dempster, Schmidt and Webb 2021), with fewer features.
struct Patterns {
  static constexpr Index filters = 84;
  /// A filter reads the sum of up to so many channels.
  static constexpr Index most_mixed = 3;

  /// A row for each filter at each dilation: the dilation, and its channels or -1.
  Mat sources;
  /// A row for each row of `sources`, with a column for each level that a response may exceed.
  Mat levels;

  /// A signal is a row of one channel after another. The levels are quantiles of their responses.
  static Patterns learn(const Mat& signals, Index channels, Random& random);
  [[nodiscard]] Mat operator()(const Mat& signals, Index channels) const;
};

} // namespace vicinal
