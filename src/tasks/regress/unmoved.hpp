#pragma once

#include "base/lazy.hpp"
#include "kinds/kind.hpp"

namespace vicinal {

/// A kind's corrections, as a quantity allows them. A sample is first taken just as it is. It is
/// never moved, since the place of a band may be the quantity, and it keeps what carries a
/// quantity, however large.
class Unmoved : public FittedKind {
public:
  /// The `targets` are those of the `kept` samples, with NaN for gaps. Without any, it corrects
  /// nothing.
  Unmoved(std::shared_ptr<const Kind> kind, State kept, Mat targets)
      : kind_(std::move(kind)), kept_(std::move(kept)), targets_(std::move(targets)) {}

  [[nodiscard]] Index embedding() const override { return kind_->embedding; }
  void remove_noise(Hypothesis& hypothesis) const override;
  [[nodiscard]] std::vector<Correction> corrections(Step skipped) const override;
  [[nodiscard]] Mat repaired_in_frame(const Mat& given, const Hypothesis& best, Mat corrected,
                                      const std::function<Mat()>& rebuilt) const override {
    return whole().repaired_in_frame(given, best, std::move(corrected), rebuilt);
  }

  /// The samples, with those rows freed of the glitches that show without a fit.
  [[nodiscard]] Mat despiked_at(Mat samples, const Indices& rows) const;

private:
  /// How a sample changes with one target.
  struct Analyte {
    Row signal;
    /// The part of that which the other variation among samples does not share (Lorber 1986).
    Row net_signal;
  };

  [[nodiscard]] const FittedKind& whole() const;
  [[nodiscard]] const std::vector<Analyte>& analytes() const;
  /// Puts back what a correction has taken of the analytes from the `given` samples.
  void restore_analytes(const Mat& given, Hypothesis& corrected) const;

  std::shared_ptr<const Kind> kind_;
  State kept_;
  Mat targets_;
  Lazy<std::shared_ptr<const FittedKind>> whole_;
  Lazy<std::vector<Analyte>> analytes_;
};

} // namespace vicinal
