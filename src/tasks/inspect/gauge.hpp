#pragma once

#include "kinds/inspected.hpp"
#include "pipeline/estimator.hpp"

namespace vicinal {

/// Measures each place's error against what good samples show there when they are left out.
class Gauge {
public:
  Gauge(std::shared_ptr<const FittedKind> kind, Inspected inspected, const Examples& good);

  struct Found {
    /// In usual deviations, at each place of the grid.
    Mat errors;
    /// From 0 to 1. Higher is sounder.
    Row scores;
  };
  /// One of the good samples is measured without itself and its group.
  [[nodiscard]] Found operator()(const Mat& samples) const;
  [[nodiscard]] ImageShape grid() const { return {inspected_.grid.height, inspected_.grid.width}; }

private:
  static constexpr Index no_group = -1;

  [[nodiscard]] Mat pooled_errors(const Hypothesis& hypothesis, const Indices& groups) const;
  [[nodiscard]] Row usual_without(Index group) const;
  [[nodiscard]] Found measured(const Hypothesis& hypothesis, const Indices& groups) const;

  std::shared_ptr<const FittedKind> kind_;
  Inspected inspected_;
  Indices groups_;
  std::map<std::uint64_t, Index> group_by_fingerprint_;
  Inspected::Errors errors_;
  Mat good_errors_;
  Row error_sums_;
};

} // namespace vicinal
