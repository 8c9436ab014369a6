#pragma once

#include "pipeline/estimator.hpp"

namespace vicinal {

/// Knows the samples that hold no information: flat ones, and those in which there is neither more
/// order nor more likeness to a known sample than in white noise.
class Blanks {
public:
  /// Rows begin with values that lie in that `shape`. Where a class of the `known` ones is itself
  /// like noise, or flat, then no such sample is blank.
  Blanks(const ImageShape& shape, const Examples& known);

  /// The blank ones among those rows.
  [[nodiscard]] Indices operator()(const Mat& samples) const;

private:
  [[nodiscard]] Mat patterns(const MatRef& samples) const;
  /// In deviations past what noise reaches, up to where there is no more doubt.
  [[nodiscard]] Row evidence(const Mat& samples, const Indices& themselves = {}) const;

  ImageShape shape_;
  MatRef known_;
  float limit_ = 0;
};

} // namespace vicinal
