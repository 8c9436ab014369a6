#pragma once

#include "pipeline/estimator.hpp"
#include "pipeline/fitted_kind.hpp"

namespace vicinal {

/// A view, the estimator that is fitted to its rows, and what held-out samples showed of the two.
struct ViewModel {
  View view;
  FittedEstimator estimator;
  /// The candidates that won its tuning.
  Settings tuned = {};
  float weight = 1;
  /// The medians over held-out samples. Without any, every query counts as unexplained.
  float usual_familiarity = 1;
  float usual_residual = least_residual;
  static constexpr float least_residual = 1e-3F;

  /// What the estimator's method is given.
  [[nodiscard]] Mat prepared(const Hypothesis& hypothesis) const;
};

/// A hypothesis, with the rows that each view's method is given of it: none, if it is blind there.
struct Viewed {
  Hypothesis hypothesis;
  std::vector<Mat> by_view;

  [[nodiscard]] Viewed rows(const Indices& chosen) const;
};

/// What was tried for a batch, and for each sample the hypothesis that counts most.
struct Inference {
  std::vector<Evidence> evidence;
  Hypothesis best;
};

/// mend → corrections, where needed → views → an estimator for each view → fuse.
/// Its calls take one batch of samples.
struct Pipeline {
  std::shared_ptr<const FittedKind> kind;
  /// The first is that of the samples' own values.
  std::vector<ViewModel> models;
  Step skipped = Step::nothing;
  Gate gate = {};

  [[nodiscard]] const FittedEstimator& values() const { return models.front().estimator; }
  [[nodiscard]] std::vector<View> views() const;
  /// Whether there is more than one prediction to weigh.
  [[nodiscard]] bool fuses() const {
    return models.size() > 1 || !kind->corrections(skipped).empty();
  }

  /// Unless it is `thorough`, a clear answer is left alone while its residual is nearly usual.
  [[nodiscard]] Inference infer(const Viewed& first, bool thorough = false) const;
  [[nodiscard]] Viewed first_look(const Mat& samples) const;
  [[nodiscard]] Hypothesis best_hypothesis(const Mat& samples) const;

  [[nodiscard]] Mat scores(const Mat& samples) const;
  [[nodiscard]] Prediction assess(const Mat& samples) const { return assess(first_look(samples)); }
  [[nodiscard]] Prediction assess(const Viewed& first) const;
};

} // namespace vicinal
