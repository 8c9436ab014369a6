#pragma once

#include "numeric/matrix.hpp"

namespace vicinal {

/// Brings signals into line with the training signals that are most like them, whatever their
/// class.
class Aligner {
public:
  explicit Aligner(const MatRef& samples);

  /// For each, what `shifted` must be given to put it in place.
  [[nodiscard]] Row shifts(const Mat& samples) const;
  /// With their baselines replaced by those that their detail suggests.
  [[nodiscard]] Mat baseline_corrected(const Mat& samples) const;
  /// With their NaNs filled.
  [[nodiscard]] Mat filled(const Mat& samples) const;

private:
  [[nodiscard]] Mat details_of(const Mat& samples) const;

  Mat trends_;     // a basis of what may be baseline
  Mat references_; // of unit length
  Mat details_;    // the references without their baselines, of unit length
  Mat baselines_;  // their coordinates in that basis, at the scale of the details
};

} // namespace vicinal
