#pragma once

#include "vicinal/context.hpp"
#include "vicinal/dataset.hpp"
#include "vicinal/option.hpp"

#include <concepts>
#include <filesystem>
#include <iosfwd>
#include <memory>

namespace vicinal {

struct SolverReport {
  std::string name;
  bool converged = true;
  int iterations = 0;
};

/// What a fit chose, and how its solvers ended.
struct VICINAL_EXPORT FitReport {
  /// The options that tuning compared, at the values that it kept.
  Settings tuned;
  /// The accuracy of that choice on held-out training samples, or a regressor's R². Slightly
  /// optimistic.
  std::optional<double> validation_accuracy;
  std::vector<SolverReport> solvers;
  /// Each view's share of the vote.
  std::map<std::string, double> views = {};
  /// What the user should know of this fit. A model file does not keep them.
  std::vector<std::string> notes = {};
  /// How many of the labels that the model holds were given, and how many it inferred.
  Index given = 0;
  Index inferred = 0;
  /// After a fit with unlabelled samples, the class of every sample, which is empty for one that is
  /// unlike every class. A model file does not keep it.
  Labels transduction = {};

  [[nodiscard]] bool converged() const;
};

struct Assessment {
  /// A column for each class, calibrated on held-out training samples.
  Matrix probabilities;
  /// For each sample, from 0 to 1. Higher is more like a known class.
  std::vector<float> familiarity;
};

struct Answer {
  /// The most probable class, even of a stranger.
  std::string label;
  /// NaN from a model that gives no probabilities, as an inspector is.
  float confidence;
  bool unknown;
};

struct Estimate {
  float value;
  /// The interval that holds the true value, at the coverage that was asked for.
  float low;
  float high;
  float deviation;
  /// From 0 to 1. A sample is unknown if that is below the threshold for the rate of rejection.
  float familiarity;
  bool unknown;
  /// Whether the sample is unlike the training samples, or a value of it lies beyond theirs.
  bool outside;
};

/// A quantity that a regressor has learned, with the range of its training values.
struct Target {
  std::string name;
  float least;
  float greatest;
  /// The root mean square error on held-out training samples.
  double error;
};

/// A training sample that a model holds.
struct Sample {
  std::string name;
  /// Empty if it was of a pool.
  std::string label;
};

/// A training sample that is like a query.
struct Match {
  std::string name;
  std::string label;
  /// From -1 to 1. For signals it is the correlation of their second derivatives.
  float similarity;
};

struct Mixtures {
  /// A column for each class. A row sums to 1, and is exactly 0 for what is absent.
  Matrix shares;
  /// For each sample, the share of its slopes' energy that its parts do not explain.
  std::vector<float> unexplained;
};

struct Inspection {
  /// For each sample, from 0 to 1. Higher is sounder, and below the `threshold` it is faulty.
  std::vector<float> scores;
  float threshold;
  /// For each sample, the error at each place, in usual deviations.
  Matrix errors;
  /// How the places are laid out. Unless the samples are pictures, the grid has one line.
  ImageShape grid;
};

/// A faulty region of a picture, a stretch of a signal, or a table's column.
struct Fault {
  /// The fault's box, from 0, with `right` and `bottom` just past it. A signal's channels are its
  /// lines.
  Index left;
  Index top;
  Index right;
  Index bottom;
  /// The lowest and highest place on a signal's axis; without an axis, `left` and `right` less 1.
  double from;
  double to;
  /// In pixels or points.
  Index area;
  /// The highest error in the fault, in usual deviations.
  float peak;
  /// For each place of the box, line by line, whether it belongs to the fault.
  std::vector<bool> mask;
};

/// A fitted model. It never changes, so copies are cheap and any number of threads may use one.
class VICINAL_EXPORT Model {
public:
  struct Impl;
  explicit Model(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

  static Model load(const std::filesystem::path& path);
  static Model load(std::istream& stream);
  /// Replaces the file in one step: a failed save leaves the old one whole. It must be a model.
  void save(const std::filesystem::path& path) const;
  void save(std::ostream& stream) const;

  [[nodiscard]] Labels predict(MatrixView samples, const Context& context = {}) const;
  /// A column for each of `classes()`. The largest wins.
  [[nodiscard]] Matrix scores(MatrixView samples, const Context& context = {}) const;
  /// The method's own representation: codes, projections or hidden units.
  [[nodiscard]] Matrix transform(MatrixView samples, const Context& context = {}) const;

  /// False without labels, and for a format 1 file of another method than lclrd or llc.
  [[nodiscard]] bool has_probabilities() const;
  /// A column for each of `classes()`, calibrated on held-out training samples.
  [[nodiscard]] Matrix probabilities(MatrixView samples, const Context& context = {}) const;

  /// Whether the eight calls below work, as they do for lclrd and llc.
  [[nodiscard]] bool is_recogniser() const;
  [[nodiscard]] Assessment assess(MatrixView samples, const Context& context = {}) const;
  /// In one pass. A sample is unknown if it falls below `rejection_threshold` for that rate.
  [[nodiscard]] std::vector<Answer> answer(MatrixView samples, std::optional<double> reject = {},
                                           const Context& context = {}) const;
  /// The familiarity that this share of the known classes' samples falls below. Where the samples
  /// were too few for that, it is the lowest threshold that they can set.
  [[nodiscard]] float rejection_threshold(double false_rejection_rate) const;
  /// The least such share that the training samples can promise.
  [[nodiscard]] double least_rejection_rate() const;
  /// The samples with their gross errors replaced, in their own scale.
  [[nodiscard]] Matrix repair(MatrixView samples, const Context& context = {}) const;
  /// The samples with their NaNs replaced. Other calls take NaNs only in a table's columns, and
  /// where signals fall short of an end of the axis.
  [[nodiscard]] Matrix fill_missing(MatrixView samples, const Context& context = {}) const;
  /// A model that also knows these samples, of known or new classes. Those that it has are passed
  /// over, or corrected if they have another label now.
  [[nodiscard]] Model enroll(const TrainingSet& data, const Context& context = {}) const;
  /// A model without those classes, or without those of its `samples()`.
  [[nodiscard]] Model without(const Labels& unwanted, const Context& context = {}) const;

  /// The share of each sample's values that `repair` would replace.
  [[nodiscard]] std::vector<float> ignored(MatrixView samples, const Context& context = {}) const;

  /// A model whose probabilities and thresholds suit these labelled samples from the field. It does
  /// not learn them. An inspector takes the good ones, which are all if there are no labels.
  [[nodiscard]] Model calibrate(const TrainingSet& data, const Context& context = {}) const;
  /// An inspector whose threshold lets that share of good samples fail.
  [[nodiscard]] Model with_false_alarms(double rate, const Context& context = {}) const;

  /// Whether its method is regress or pls. Then `predict` spells the numbers, `enroll` adds
  /// samples, and `calibrate` adapts it to another instrument.
  [[nodiscard]] bool is_regressor() const;
  /// For each sample in turn, one for each of `targets()`.
  [[nodiscard]] std::vector<Estimate> estimate(MatrixView samples, double coverage = 0.9,
                                               std::optional<double> reject = {},
                                               const Context& context = {}) const;
  /// The `error` of the first target.
  [[nodiscard]] double validation_error() const;
  /// Empty unless it is a regressor.
  [[nodiscard]] std::vector<Target> targets() const;

  /// Whether its method is inspect. Then `enroll` adds good samples.
  [[nodiscard]] bool is_inspector() const;
  [[nodiscard]] Inspection inspect(MatrixView samples, const Context& context = {}) const;
  /// For each sample its faults, the worst first; a good one has none. They are in the pixels of
  /// the pictures' own `sizes`, which a `Dataset` holds, or else in those of the model's.
  [[nodiscard]] std::vector<std::vector<Fault>> faults(MatrixView samples,
                                                       const std::vector<ImageShape>& sizes = {},
                                                       const Context& context = {}) const;
  /// The score below which a sample is faulty.
  [[nodiscard]] float alarm_threshold() const;

  /// For each sample, up to `count` training samples, the most similar first. It needs a
  /// recogniser, or a model of pictures or signals.
  [[nodiscard]] std::vector<std::vector<Match>> matches(MatrixView samples, Index count,
                                                        const Context& context = {}) const;
  /// Explains each signal as a sum of training signals, at their own scale.
  [[nodiscard]] Mixtures unmix(MatrixView samples, const Context& context = {}) const;

  /// For each column, point or pixel, the share of the answers that rests on it. They add up to 1.
  [[nodiscard]] std::vector<float> feature_importances(const Context& context = {}) const;
  [[nodiscard]] std::vector<Sample> samples() const;

  [[nodiscard]] const std::string& method() const;
  /// Every option, at the value that the fit used.
  [[nodiscard]] const Settings& settings() const;
  [[nodiscard]] const FitReport& report() const;
  /// In order of first appearance in the training data.
  [[nodiscard]] const Labels& classes() const;
  /// The columns, points or pixels of a sample. A category counts as one.
  [[nodiscard]] Index n_features() const;
  [[nodiscard]] const Schema& schema() const;
  /// The learned arrays by name, such as "atoms". They live as long as the model.
  [[nodiscard]] std::map<std::string, MatrixView> arrays() const;

private:
  std::shared_ptr<const Impl> impl_;
};

struct Fit {
  Model model;
  FitReport report;
};

/// Fits the method of that name.
VICINAL_EXPORT Fit fit(const TrainingSet& data, const std::string& method = "lclrd",
                       const Settings& settings = {}, const Context& context = {});

/// Fits the method that the options struct belongs to.
template <std::derived_from<CommonOptions> Options>
Fit fit(const TrainingSet& data, Options options, const Context& context = {}) {
  Settings settings;
  for (const AnyOption* option : options.fields()) {
    if (option->is_set()) {
      settings[option->key()] = option->value();
    }
  }
  return fit(data, Options::method, settings, context);
}

struct Suspect {
  Index row;
  /// The class that the other samples point to.
  std::string looks_like;
  /// From 0 to 1: that the label is wrong, or the sample is badly damaged.
  float doubt;
  /// The share of its values that repair replaces.
  float damage;
};

/// Checks each training sample against models that were fitted without it, and lists the most
/// doubtful first. A class's only sample cannot be checked, and is left out. The method is lclrd,
/// or inspect if there are not two classes.
VICINAL_EXPORT std::vector<Suspect> find_suspects(const TrainingSet& data,
                                                  const Settings& settings = {},
                                                  const Context& context = {},
                                                  const std::string& method = {});

/// The rows to label next, the best first. They are among the unlabelled ones, which are all if
/// there are no labels. Of the settings, `shape` and `seed` count.
VICINAL_EXPORT std::vector<Index> suggest(const TrainingSet& data, Index count,
                                          const Settings& settings = {},
                                          const Context& context = {});

struct MethodInfo {
  std::string name;
  std::string summary;
  bool needs_labels = true;
  /// At their defaults.
  std::vector<AnyOption> options;
};

VICINAL_EXPORT std::vector<MethodInfo> methods();

VICINAL_EXPORT std::string version();

} // namespace vicinal
