#pragma once

#include "base/lazy.hpp"
#include "pipeline/repair.hpp"
#include "pipeline/selection/calibration.hpp"
#include "pipeline/selection/views.hpp"
#include "tasks/classify/library/hit_list.hpp"
#include "tasks/classify/library/unmixing.hpp"
#include "tasks/revision.hpp"

namespace vicinal {

/// Names the class of a sample, by any of the methods. Without labels it only transforms.
class Classifier : public Task {
public:
  Classifier() : Task({.names_classes = true, .takes_pool = true}) {}
  [[nodiscard]] std::unique_ptr<Task> clone() const override {
    return std::make_unique<Classifier>(*this);
  }
  [[nodiscard]] Settings resolved(const Choices& choices, const DataStats& stats) const override {
    return recipe().resolve_defaults(choices, stats);
  }

  void fit(const Prepared& data, const Choices& choices) override;
  void calibrate(const Prepared& data) override;
  [[nodiscard]] Prepared held() const override;
  [[nodiscard]] bool may_recode() const override;
  void revise(const Revision& revision) override;
  [[nodiscard]] std::vector<Suspect> suspects(const Prepared& data) const override;

  [[nodiscard]] Findings find(const Mat& batch, Need need) const override;
  [[nodiscard]] std::string summary() const override;
  [[nodiscard]] Mat transform(const Mat& batch) const override;
  [[nodiscard]] Mat repaired(const Mat& batch) const override;
  [[nodiscard]] Mat imputed(const Mat& batch) const override;
  [[nodiscard]] const Row& known_familiarities() const override;
  [[nodiscard]] std::optional<Message> mismatch(const MatRef& queries, const Row& familiarity,
                                                std::optional<double> reject) const override;

  void write(Json& description, State& arrays) const override;
  void read(const Json& description, const State& arrays) override;

  [[nodiscard]] const Method& recipe() const;
  [[nodiscard]] int seed() const { return std::get<int>(settings.at("seed")); }
  /// The method, fitted to the samples' own values.
  [[nodiscard]] const FittedEstimator& values() const {
    return ensemble.members[0].expert->estimator.value();
  }
  [[nodiscard]] Repairer repairer() const { return {ensemble, values(), calibration.value_range}; }
  /// The repair of a sample, with what those rows of the `references` have too put back.
  [[nodiscard]] Row with_sound_values_back(const Row& sample, const Row& repair,
                                           const MatRef& references,
                                           const Indices& classmates) const;
  /// Throws unless its method is a recogniser.
  void require(std::string_view ability) const;

  Ensemble ensemble;
  Calibration calibration;
  /// The scores and the familiarities, for a calibration that has `usual_misfits`.
  std::function<std::pair<Mat, Row>(const Classifier&, const Inference&)> released_answers;
  /// What the user asked of the fit, and how many samples it was tuned on; 0 if that is not known.
  Choices asked;
  Index tuned_on = 0;
  /// A row for each pair of a class and an answer that left-out samples had, with their count.
  Mat confusion = Mat(0, 3);
  /// The names of some of those that were answered wrongly.
  Labels mistaken;
  Lazy<HitList> hit_list;
  /// One for each rule by which the samples may mix.
  Lazy<std::vector<Unmixer>> unmixers;
};

/// The scores of some rows, each by a model without its group. There are none if no sample has a
/// classmate.
struct LeftOutScores {
  Indices rows = {};
  Mat scores = {};
  std::optional<double> accuracy = {};
  /// A left-out sample lacks one of its k classmates, so a new one stands out √(k / (k - 1)) times
  /// as clearly.
  float gain = 1;
};

/// Fits every view. Unless it is to `tune_views`, each takes the candidates that won before.
LeftOutScores fit_ensemble(Classifier& model, const Examples& given, Choices choices,
                           bool tune_views);
/// Fits the ensemble where some examples may be of `no_class`. Their classes are inferred, and they
/// become the last of the kept samples.
void fit_with_pool(Classifier& model, const Examples& all, const Choices& choices, bool tune_views);

/// Adds the views with a kernel to the `candidates`, and makes the ensemble of those that left-out
/// samples show to be useful. Sets the calibration from those samples.
/// Tuning may have found the temperature of a lone view already. `sizes` are the classes' in all
/// the training data.
LeftOutScores learn_from_left_out(Classifier& model, std::vector<Candidate> candidates,
                                  const Examples& given, const ViewedExamples& examples,
                                  const Row& sizes, std::optional<float> inverse_temperature = {});

/// The views of a new model: those with a kernel, or those of its method.
std::vector<View> views_of(const Kind& kind, const State& kept, bool with_kernel);

/// Sets the settings, and the report's `views` and `solvers`.
void describe_views(Classifier& model);

/// The rows to label next.
Indices suggest_among(const Kind& kind, const Prepared& data, Index count, int seed);

TaskEntry classify_entry();

} // namespace vicinal
