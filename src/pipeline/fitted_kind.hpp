#pragma once

#include "pipeline/view.hpp"

namespace vicinal {

/// Makes other hypotheses from the first.
struct Correction {
  /// The correction is tried where a sample's residual is at least this many times the usual one.
  float trigger;
  std::function<std::vector<Hypothesis>(const Hypothesis&)> apply;
  /// If it is set, it tells the samples that the correction would change.
  std::function<bool(const Row&)> applies = {};
};

/// A kind of data that has seen some samples, and corrects the nuisances that they suffer. Methods
/// stay blind to those.
class FittedKind {
public:
  FittedKind() = default;
  FittedKind(const FittedKind&) = delete;
  FittedKind& operator=(const FittedKind&) = delete;
  virtual ~FittedKind() = default;

  [[nodiscard]] Hypothesis first_hypothesis(const Mat& given, Step skipped = Step::nothing) const;

  /// The samples without gaps, and without the glitches that show before any fit.
  [[nodiscard]] Mat despiked(const Mat& given) const;

  /// How many of a sample's last features are a network's embedding of it.
  [[nodiscard]] virtual Index embedding() const { return 0; }

  /// The samples at the size at which they are recognised.
  [[nodiscard]] virtual Mat conformed(const Mat& samples) const { return samples; }
  /// Sound samples stay as they are.
  virtual void remove_noise(Hypothesis& /*hypothesis*/) const {}
  /// Moved into place, with no other correction.
  [[nodiscard]] virtual Hypothesis registered(const Hypothesis& first) const { return first; }
  /// In turn, for the samples that are still unexplained.
  [[nodiscard]] virtual std::vector<Correction> corrections(Step /*skipped*/) const { return {}; }
  /// A plausible variation of each sample, or none at all.
  [[nodiscard]] virtual Mat augment(const Mat& samples, Random& /*random*/) const {
    return samples.topRows(0);
  }

  /// The repair of the `given` samples, in their own frame. `corrected` and the costly `rebuilt`
  /// are in that of the hypothesis: as the method repairs them, and as it explains them.
  [[nodiscard]] virtual Mat repaired_in_frame(const Mat& /*given*/,
                                              const Hypothesis& /*hypothesis*/, Mat corrected,
                                              const std::function<Mat()>& /*rebuilt*/) const {
    return corrected;
  }
};

} // namespace vicinal
