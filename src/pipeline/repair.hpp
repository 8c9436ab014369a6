#pragma once

#include "pipeline/ensemble.hpp"

namespace vicinal {

/// Mends batches of samples in their own scale and frame. It needs a recogniser.
class Repairer {
public:
  /// `range` is the training data's least and greatest value. All is borrowed.
  Repairer(const Ensemble& ensemble, const FittedEstimator& values, const Row& range)
      : ensemble_(ensemble), values_(values), recogniser_(values.recogniser()), range_(range) {}

  /// With their gross errors replaced.
  [[nodiscard]] Mat repaired(const Mat& samples) const { return repaired_in_frame(samples, true); }
  /// With their NaNs replaced.
  [[nodiscard]] Mat imputed(const Mat& samples) const {
    return samples.array().isNaN().select(repaired_in_frame(samples, false), samples);
  }

private:
  [[nodiscard]] Mat repaired_in_frame(const Mat& samples, bool errors_too) const;
  /// Runs a step that changes some preprocessed values, and makes those changes to the raw ones.
  [[nodiscard]] Mat through(Mat (Recogniser::*step)(const MatRef&) const, Mat samples) const;

  const Ensemble& ensemble_;
  const FittedEstimator& values_;
  const Recogniser& recogniser_;
  const Row& range_;
};

} // namespace vicinal
