#pragma once

#include "numeric/classes.hpp"
#include "solvers/coding/shortlist.hpp"

// Learning in the span of the atoms. Once samples have been multiplied by the atoms, nothing passes
// over their features again.
namespace vicinal {

/// Each sample's products with the atoms and distances to them, about the atoms' mean and in units
/// of their variance.
struct Comparison {
  Mat products;
  Mat squared_distances;
};

class Span {
public:
  /// `between` holds the atoms' squared distances, and must outlive the span.
  Span(const Mat& atoms, const Mat& between);

  [[nodiscard]] Comparison compare(Mat samples) const;
  /// The atoms' Gram matrix.
  [[nodiscard]] Comparison compare_atoms() const;

  /// The codes that `shortlist_codes` would give, over the `count` atoms that are least `far` from
  /// each sample. An atom that is infinitely far is never used. `residuals` gets each ‖y - x D‖.
  [[nodiscard]] Codes codes(const Comparison& samples, const Mat& far, Index count,
                            Locality locality, Row& residuals) const;

  /// The atoms' mean squared distance from their mean.
  [[nodiscard]] float variance() const { return variance_; }

private:
  Row mean_;
  Mat centred_;
  Row squares_;
  float variance_;
  const Mat& between_;
};

/// Kernel ridge regression on the indicators of classes.
struct ClassRidge {
  /// With K + ridge · I = A⁻¹, a group g's left-out residuals are A(g, g)⁻¹ times its weights. So
  /// one Cholesky factorisation gives them all, exactly.
  ClassRidge(const Mat& kernel, const Classes& classes, float ridge);

  /// A row for each class. A sample's scores are its kernel values times those, plus 1 / classes.
  Mat weights;
  /// Each sample's scores by the model without its group.
  Mat left_out;
};

} // namespace vicinal
