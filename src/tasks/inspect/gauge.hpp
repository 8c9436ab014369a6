#pragma once

#include "base/lazy.hpp"
#include "kinds/inspected.hpp"

namespace vicinal {

/// Measures each place's error against what good samples show there when they are left out.
class Gauge {
public:
  /// The group of a sample that is none of the good ones', nor a replicate of one.
  static constexpr Index no_group = -1;

  /// Unless it is empty, `error_sums` is what an earlier gauge of the same samples found.
  Gauge(Inspected inspected, const MatRef& good, Indices groups, Row error_sums);

  struct Found {
    /// In usual deviations, at each place of the grid.
    Mat errors;
    /// For each sample: the root mean square of its worst places, and the worst of all.
    Mat sizes;
  };
  /// Each is measured without the good samples of its group.
  [[nodiscard]] Found operator()(const Mat& samples, const Indices& groups) const;
  [[nodiscard]] ImageShape grid() const { return {inspected_.grid.height, inspected_.grid.width}; }
  [[nodiscard]] const Inspected& inspected() const { return inspected_; }
  /// Of the good samples' squared errors at each place.
  [[nodiscard]] const Row& error_sums() const { return error_sums_; }

private:
  [[nodiscard]] Mat pooled_errors(const Mat& rows, const Indices& groups) const;
  [[nodiscard]] const Mat& good_errors() const;
  [[nodiscard]] Row usual_without(Index group) const;

  Inspected inspected_;
  Indices groups_;
  Mat good_;
  Inspected::Errors errors_;
  Lazy<Mat> good_errors_;
  Row error_sums_;
};

} // namespace vicinal
