#pragma once

#include "base/lazy.hpp"
#include "pipeline/repair.hpp"
#include "pipeline/selection/calibration.hpp"
#include "pipeline/selection/panel.hpp"
#include "pipeline/selection/views.hpp"
#include "tasks/classify/library/hit_list.hpp"
#include "tasks/classify/library/unmixing.hpp"
#include "tasks/prepare.hpp"

namespace vicinal {

/// Names the class of a sample, by any of the methods. Without labels it only transforms.
class Classifier : public Task {
public:
  [[nodiscard]] std::unique_ptr<Task> clone() const override {
    return std::make_unique<Classifier>(*this);
  }
  [[nodiscard]] Settings resolved(const Choices& choices, const DataStats& stats) const override {
    return recipe().resolve_defaults(choices, stats);
  }
  [[nodiscard]] bool takes_pool() const override { return true; }

  void fit(const Prepared& data, const Choices& choices) override;
  void calibrate(const Prepared& data) override;
  void enroll(const Prepared& data) override;
  void remove(const Labels& unwanted);
  [[nodiscard]] std::vector<Suspect> suspects(const Prepared& data) const override;

  [[nodiscard]] Findings find(const Mat& batch, Need need) const override;
  [[nodiscard]] Mat transform(const Mat& batch) const override;
  [[nodiscard]] Mat repaired(const Mat& batch) const override;
  [[nodiscard]] Mat filled(const Mat& batch) const override;
  [[nodiscard]] const Row& known_familiarities() const override;
  [[nodiscard]] std::optional<Message> mismatch(const MatRef& queries, const Row& familiarity,
                                                std::optional<double> reject) const override;

  void write(Json& description, State& arrays) const override;
  void read(const Json& description, const State& arrays) override;

  [[nodiscard]] const Method& recipe() const;
  [[nodiscard]] int seed() const { return std::get<int>(settings.at("seed")); }
  /// The kind's, if they are to vote.
  [[nodiscard]] std::vector<KernelView> voters_views() const;
  /// Those of its voters, with their weights as priors.
  [[nodiscard]] std::vector<KernelView> weighed_views() const;
  /// The repair of a sample, with what those rows of the `references` have too put back.
  [[nodiscard]] Row spared(const Row& sample, const Row& repair, const MatRef& references,
                           const Indices& classmates) const;
  /// By the pipeline and the panel. Unless it is `thorough`, a sample whose class a glance settles
  /// is only given that class, and the usual familiarity.
  [[nodiscard]] Prediction assess(const Mat& batch, bool thorough = true) const;
  /// Throws unless its method is a recogniser.
  void require(std::string_view ability) const;

  Pipeline pipeline;
  Panel panel;
  Calibration calibration;
  /// What the user asked of the fit, and how many samples it was tuned on; 0 if that is not known.
  Choices asked;
  Index tuned_on = 0;
  Lazy<HitList> hit_list;
  /// One for each rule by which the samples may mix.
  Lazy<std::vector<Unmixer>> unmixers;
};

/// Fits every view. Unless it is to `tune_views`, each takes the candidates that won before.
void fit_pipeline(Classifier& model, const Examples& given, const Choices& choices,
                  bool tune_views);
/// The same where some examples may be of `no_class`. Their classes are inferred, and the last of
/// the kept samples are theirs.
void fit_with_pool(Classifier& model, const Examples& all, const Choices& choices, bool tune_views);

/// Fits the panel on the samples as they were `given`, weighs it and the views, and sets the
/// calibration from held-out training samples. Returns the accuracy on those. Tuning may have found
/// the temperature of a lone view already. `sizes` are the classes' in all the training data.
std::optional<double> learn_from_held_out(Classifier& model, const Examples& given,
                                          const ViewedExamples& examples, const Row& sizes,
                                          std::optional<float> inverse_temperature = {});

/// Sets the settings, and the report's `views` and `solvers`.
void describe_views(Classifier& model);

/// The rows to label next.
Indices suggest_among(const Kind& kind, const Prepared& data, Index count, int seed);

TaskEntry classify_entry();

} // namespace vicinal
