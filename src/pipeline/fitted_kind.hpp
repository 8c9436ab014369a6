#pragma once

#include "numeric/random.hpp"
#include "pipeline/fusion.hpp"
#include "pipeline/method.hpp"

namespace vicinal {

/// A guess at what a batch of samples would be without their damage.
struct Hypothesis {
  [[nodiscard]] Hypothesis rows(const Indices& chosen) const;
  void set_row(Index row, const Hypothesis& other, Index from);

  /// With NaN for what is to be ignored.
  Mat samples;
  /// Also denoised, and without NaNs, for the views that would spread an error.
  Mat smooth;
  /// How each was moved, in up to four numbers that are 0 if it was not.
  Mat poses = {};
  /// How noisy each was, from 0 to about 1.
  Row noise = {};
  /// What a network made of each. No correction changes it.
  Mat embedding = {};
  /// The samples as they lay, with the errors replaced that this hypothesis leaves out, or NaN.
  Mat repaired = {};
  /// The step that made it, and what that tells the gate.
  Step step = Step::nothing;
  Features features = {};
};

/// The same as `FittedKind::own_misfit`, for the blur of a move, which is at its worst from that
/// length on, and for noise, of which each unit leaves e^-`per_noise`.
Row misfit_after(const Hypothesis& hypothesis, float full_move, float per_noise);

/// Makes other hypotheses from the first.
struct Correction {
  /// It is for the samples whose residual is at least this many times the usual one.
  float trigger;
  std::function<std::vector<Hypothesis>(const Hypothesis&)> apply;
};

/// A way to turn samples into the rows that a method codes.
struct View {
  using Describe = std::function<Mat(const Hypothesis&)>;

  std::string name;
  Index features;
  /// Empty for the samples' own values. Others are on one scale, and free of gross errors.
  Describe describe = {};
  /// Its weight, before held-out samples show its worth.
  float prior = 1;
  /// By method, how to fit these rows.
  std::map<std::string, Preset> presets = {};
  /// For rows that describe the samples.
  std::string scaling = "unit";
  /// A step whose hypothesis it cannot make sense of.
  std::optional<Step> blind_after = {};
  /// Whether it depends on where things lie, and so can tell a good hypothesis from a bad one.
  bool spatial = true;
  /// Whether its method also learns from the augmented samples.
  bool augmented = false;
  /// Model files have it, but it earns too little for a new fit.
  bool retired = false;

  [[nodiscard]] Mat rows(const Hypothesis& hypothesis) const {
    return describe ? describe(hypothesis) : hypothesis.samples;
  }
};

/// A kind of data that has seen some samples, and corrects the nuisances that they suffer. Methods
/// stay blind to those.
class FittedKind : public std::enable_shared_from_this<FittedKind> {
public:
  FittedKind() = default;
  FittedKind(const FittedKind&) = delete;
  FittedKind& operator=(const FittedKind&) = delete;
  virtual ~FittedKind() = default;

  [[nodiscard]] Hypothesis first_hypothesis(const Mat& given, Step skipped = Step::nothing) const;

  /// How many of a sample's last features are a network's embedding of it.
  [[nodiscard]] virtual Index embedding() const { return 0; }

  /// The first is the samples' own values. They may borrow from the kind.
  [[nodiscard]] virtual std::vector<View> views() const = 0;
  [[nodiscard]] std::vector<View> current_views() const {
    std::vector<View> all = views();
    std::erase_if(all, [](const View& view) { return view.retired; });
    return all;
  }
  /// The same kind with the same views, as if it had seen only those rows.
  [[nodiscard]] virtual std::shared_ptr<const FittedKind> relearned(const MatRef& /*samples*/,
                                                                    const Indices& /*rows*/) const {
    return shared_from_this();
  }

  /// The samples at the size at which they are recognised.
  [[nodiscard]] virtual Mat conformed(const Mat& samples) const { return samples; }
  /// Sound samples stay as they are.
  virtual void mend(Hypothesis& /*hypothesis*/) const {}
  /// Moved into place, with no other correction.
  [[nodiscard]] virtual Hypothesis registered(const Hypothesis& first) const { return first; }
  /// In turn, for the samples that are still unexplained.
  [[nodiscard]] virtual std::vector<Correction> corrections(Step /*skipped*/) const { return {}; }
  /// Damage leaves traces even once it is corrected, and they make a sample no stranger. This is
  /// the share of each one's residual, and of its gap to the nearest atom, that they do not
  /// explain.
  [[nodiscard]] virtual Row own_misfit(const Hypothesis& hypothesis) const {
    return Row::Ones(hypothesis.samples.rows());
  }
  /// A plausible variation of each sample, or none at all.
  [[nodiscard]] virtual Mat augment(const Mat& samples, Random& /*random*/) const {
    return samples.topRows(0);
  }

  /// The repair of the `given` samples, in their own frame. `corrected` and the costly `rebuilt`
  /// are in that of the hypothesis: as the method repairs them, and as it explains them.
  [[nodiscard]] virtual Mat patched(const Mat& /*given*/, const Hypothesis& /*hypothesis*/,
                                    Mat corrected, const std::function<Mat()>& /*rebuilt*/) const {
    return corrected;
  }
};

} // namespace vicinal
