#pragma once

#include "numeric/random.hpp"
#include "pipeline/method.hpp"
#include "solvers/regression/kernel_ridge.hpp"

namespace vicinal {

/// By name, a value for each sample.
using Features = std::map<std::string, Row>;

/// A guess at what a batch of samples would be without their damage.
struct Hypothesis {
  /// The samples as they are. Their last `embedding` features are a network's.
  static Hypothesis of(const MatRef& samples, Index embedding = 0);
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

/// What a view is used for.
enum class Use : std::uint8_t {
  classes,
  quantities,
  both,
  /// Released models have it, but it earns too little for a new classifier.
  retired,
  /// Retired for classifiers only: new regressors still take the view.
  retired_for_classes
};

/// A way to turn samples into the rows that an expert is given.
struct View {
  using Describe = std::function<Mat(const Hypothesis&)>;

  [[nodiscard]] Mat rows(const Hypothesis& hypothesis) const {
    return describe ? describe(hypothesis) : hypothesis.samples;
  }
  /// What goes before the names of its arrays in a model file.
  [[nodiscard]] std::string prefix() const { return describe || open ? name + "/" : ""; }

  std::string name;
  /// Only a view without a `kernel` need know them.
  Index features = 0;
  /// Empty for the samples' own values. Others are on one scale, and free of gross errors.
  Describe describe = {};
  /// The view's weight before left-out samples show its worth.
  float prior = 1;
  /// How LC-LRD is fitted to these rows.
  Preset preset = {};
  /// For rows that describe the samples.
  std::string scaling = "unit";
  /// A step whose hypothesis it cannot make sense of.
  std::optional<Step> blind_after = {};
  /// Whether it depends on where things lie, and so can tell a good hypothesis from a bad one.
  bool spatial = true;
  /// Whether augmented samples show its expert which differences do not matter.
  bool augmented = false;
  Use use = Use::classes;

  /// If it is set, the view's expert is kernel ridge regression, and not the model's method.
  std::optional<Kernel> kernel = {};
  /// A kernel view may learn from the training samples, though not from their labels. Then `open`
  /// makes its `describe` from what it learned, and throws unless that is sound.
  std::function<State(const Mat& samples, Random&)> learn = {};
  std::function<Describe(const State&)> open = {};
  /// Whether a pool's graph is made of it too, as it is of the views without a kernel.
  bool links_pools = false;
  /// The view's weight at one sample a class, where nothing can be left out.
  std::function<float(const Mat&)> one_shot_weight = {};
};

} // namespace vicinal
