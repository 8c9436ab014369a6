#pragma once

#include "tasks/inspect/aspects.hpp"

namespace vicinal {

/// Measures each place's error against what good samples show there when they are left out.
class Inspector {
public:
  /// The good samples are at the kind's own size.
  Inspector(std::shared_ptr<const FittedKind> kind, Aspect aspect, const Mat& good, bool registers);

  struct Found {
    /// In usual deviations, at each place of the grid.
    Mat errors;
    /// From 0 to 1. Higher is sounder.
    Row scores;
  };
  /// One of the good samples is left out of its own fit.
  [[nodiscard]] Found operator()(const Mat& samples) const;
  [[nodiscard]] ImageShape grid() const { return {aspect_.grid.height, aspect_.grid.width}; }

private:
  [[nodiscard]] Mat pooled_errors(const Hypothesis& hypothesis, const Indices& twins) const;
  [[nodiscard]] Row usual(const Row& sums, Index count) const;
  [[nodiscard]] Found measured(const Hypothesis& hypothesis, const Indices& twins) const;

  std::shared_ptr<const FittedKind> kind_;
  Aspect aspect_;
  bool registers_;
  Aspect::Errors errors_;
  std::map<std::uint64_t, Index> good_rows_; // by fingerprint
  Mat good_errors_;
  Row error_sums_;
};

} // namespace vicinal
