#pragma once

#include "pipeline/estimator.hpp"
#include "pipeline/view.hpp"

namespace vicinal {

/// A model of one view's rows. It is built from its `state` and `settings` alone.
class Expert {
public:
  Expert() = default;
  Expert(const Expert&) = default;
  Expert& operator=(const Expert&) = delete;
  virtual ~Expert() = default;

  [[nodiscard]] virtual Opinion ask(const Mat& rows) const = 0;
  /// For each row, the weight of each atom. There are no columns unless it codes.
  [[nodiscard]] virtual Mat codes(const Mat& rows) const { return rows.leftCols(0); }
  /// If it joins several models, the same with those shares for them. Otherwise null.
  [[nodiscard]] virtual std::shared_ptr<const Expert> mixed(const Row& /*shares*/) const {
    return nullptr;
  }

  State state;
  Settings settings;
  /// The fitted method that it is, or whose atoms it uses.
  std::optional<FittedEstimator> estimator;
  /// Whether it ignores NaNs.
  bool takes_gaps = false;
};

/// A view, its expert, and what left-out samples showed of the two.
struct Member {
  [[nodiscard]] Mat rows(const Hypothesis& hypothesis) const;
  [[nodiscard]] Opinion ask(const Hypothesis& hypothesis) const {
    return expert->ask(rows(hypothesis));
  }

  View view;
  std::shared_ptr<const Expert> expert;
  float weight = 1;
  /// The member's weight in the mean of all members' residuals.
  float attention = weight;
  /// The medians over left-out samples.
  float usual_familiarity = 1;
  float usual_residual = 1;
  /// The options that were chosen for it.
  Settings tuned = {};
};

/// A member as it was just fitted, with what it makes of each sample without that sample's group.
struct Candidate {
  /// Keeps the answers to those of its samples.
  void select(const Indices& rows);

  Member member;
  /// The values of each model that its expert joins, and their shares of the view's prior.
  std::vector<Mat> values = {};
  Row priors = Row::Ones(1);
  Row familiarity = {};
  Row residual = {};
};

std::shared_ptr<const Expert> method_expert(FittedEstimator estimator);
/// Gives a candidate whose expert is a method its answers to the folds' test rows, in turn.
void answer_by_folds(Candidate& candidate, const Examples& examples,
                     const std::vector<Split>& folds);

/// The rows of a view with a kernel, and what it learned from the samples to make them.
struct Described {
  Described(const View& view, const Hypothesis& samples, int seed);

  State state;
  Matrix rows;
};

/// A kernel ridge expert, whose residual is the Gaussian process's deviation over the usual one.
/// `state` is what its view learned.
Candidate ridge_candidate(View view, State state, const Hypothesis& example, const KernelFit& fit);
Candidate fit_ridge(const View& view, const Hypothesis& samples, const Regression& problem,
                    int seed);
/// Throws unless the state suits so many targets, and samples like the `example`.
Member ridge_member(View view, const State& state, const Hypothesis& example, Index targets);

} // namespace vicinal
