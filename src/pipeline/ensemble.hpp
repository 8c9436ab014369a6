#pragma once

#include "pipeline/expert.hpp"
#include "pipeline/fitted_kind.hpp"

// Each member m has an opinion s(h, m) on each hypothesis h of a query. A log-linear gate fuses
// them, for classes and for quantities alike:
//
//     s = Σ g(h, m) s(h, m) / Σ g(h, m)
//     g(h, m) = w(m) exp(θ · φ(h) + θ · φ(h, m) - penalty(h))
//
// The features φ have names. benchmarks/fit_gate.py fits their coefficients θ for each kind of
// data, and each model takes the weights w from its left-out samples.
namespace vicinal {

/// A name that is absent counts as 0.
struct Gate {
  std::map<std::string, float> coefficients = {};
  /// By the step that made a hypothesis.
  std::map<std::string, float> log_penalties = {};
};

/// What one member makes of one hypothesis.
struct Vote {
  Index member;
  Opinion opinion;
  Features features = {};
  /// The gate's g, for each sample.
  Row weight = {};
};

/// What the members make of one hypothesis about some rows of a batch.
struct Evidence {
  Indices rows;
  Features features;
  std::vector<Vote> votes;
  /// The step that made the hypothesis, each sample's noise, and how far each was moved.
  Step step;
  Row noise;
  Row move;
  /// Means over the members, of logarithms over their usual values: the spatial views' residual;
  /// every view's; and the odds against the sample's being near an atom.
  Row residual = {};
  Row variance = {};
  Row gap = {};
  /// The largest of the residuals in that sense, among the views without a kernel.
  Row worst = {};
};

/// All that was tried for a batch of samples.
struct Inference {
  /// For each sample, the gate's mean of a `part` of each vote. A part without columns abstains.
  [[nodiscard]] Mat mean(const std::function<Mat(const Evidence&, const Vote&)>& part) const;
  /// The mean of the opinions' values.
  [[nodiscard]] Mat values() const;

  Index count;
  std::vector<Evidence> evidence = {};
};

/// mend → corrections, where needed → views → an expert for each view → gate.
/// Its calls take one batch of samples.
struct Ensemble {
  [[nodiscard]] Inference operator()(const Mat& samples) const;
  /// For each sample, the one with the most weight. No clear answer spares it a correction.
  [[nodiscard]] Hypothesis best_hypothesis(const Mat& samples) const;
  /// Sets the features and the weights of the `votes`.
  [[nodiscard]] Evidence weighed(const Hypothesis& hypothesis, Indices rows,
                                 std::vector<Vote> votes) const;
  /// Whether there is more than one opinion to weigh.
  [[nodiscard]] bool fuses() const {
    return members.size() > 1 || !kind->corrections(skipped).empty();
  }
  /// Every member's, not yet weighed.
  [[nodiscard]] std::vector<Vote> votes(const Hypothesis& hypothesis) const;
  /// The loop over hypotheses, which improves the `best` if that is wanted.
  [[nodiscard]] Inference infer(const Hypothesis& first, std::vector<Vote> first_votes,
                                Hypothesis* best = nullptr) const;

  std::shared_ptr<const FittedKind> kind;
  std::vector<Member> members;
  Step skipped = Step::nothing;
  Gate gate = {};
  /// How far a usual sample's best class is ahead of its second. With 0, no query is easy.
  float usual_lead = 0;
  /// Whether the opinions' values are classes' scores, of which one can lead.
  bool ranks = true;
};

/// The best score of each row, and the second.
Mat top_two(const Mat& scores);

} // namespace vicinal
