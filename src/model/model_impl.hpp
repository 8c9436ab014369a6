#pragma once

#include "base/lazy.hpp"
#include "tasks/inspect/inspector.hpp"
#include "tasks/classify/library/hit_list.hpp"
#include "tasks/classify/library/unmixing.hpp"
#include "model/front_end.hpp"
#include "model/sample_index.hpp"
#include "model/support_set.hpp"
#include "pipeline/repair.hpp"
#include "pipeline/selection/calibration.hpp"
#include "pipeline/selection/views.hpp"

// For this folder alone. The front ends have `Model` and front_end.hpp.
namespace vicinal {

struct __attribute__((visibility("hidden"))) Model::Impl {
  Pipeline pipeline;
  SupportSet support;
  Calibration calibration;
  Labels classes;
  Schema schema;
  FitReport report;
  /// A recogniser's.
  SampleIndex index;
  /// What the user asked of the fit, and how many samples it was tuned on; 0 if that is not known.
  Choices asked;
  Index tuned_on = 0;
  /// Those of the report, with their types and hints.
  std::vector<Note> notes;
  /// All arrays, under their names in the file. `finished` gathers them.
  State arrays;
  Lazy<HitList> hit_list;
  Lazy<Unmixer> unmixer;
  Lazy<Inspector> inspector;
  /// A revised model shares it.
  std::shared_ptr<Lazy<std::any>> encoder = std::make_shared<Lazy<std::any>>();

  template <class... Parts> void note(Note::Type type, const Parts&... parts) {
    notes.push_back({type, Message(parts...)});
    report.notes.push_back(notes.back().message.text());
  }

  static const Impl& of(const Model& model) { return *model.impl_; }
  /// All rows, once they are found fit for this model.
  [[nodiscard]] Indices query_rows(MatrixView samples) const;
  [[nodiscard]] bool is_inspector() const {
    return pipeline.values().method->info.name == "inspect";
  }
  /// Of a batch, with the class weights' offsets.
  [[nodiscard]] Mat scores(const Mat& batch) const;
  /// Throws unless the model is a recogniser.
  void require_recogniser() const { std::ignore = pipeline.values().recogniser(); }
  [[nodiscard]] Repairer repairer() const { return {pipeline, calibration.value_range}; }
};

Model finished(Model::Impl model);

/// Fits checked examples to a model that has its classes, schema, kind and what was asked. Unless
/// it is to `tune_views`, each view takes the candidates that won in the model's earlier pipeline.
void fit_pipeline(Model::Impl& model, const Examples& given, const Method& method,
                  const Choices& choices, bool tune_views);

/// The same where some examples may be of `no_class`. Their classes are inferred, and the last of
/// the support set's samples are theirs.
void fit_with_pool(Model::Impl& model, const Examples& all, const Method& method,
                   const Choices& choices, bool tune_views);

/// As `number_classes`, with the groups, and with `no_class` for the unlabelled samples.
Classes classes_with_pool(const TrainingSet& data, Labels& names);

/// Throws unless its parts agree, and are within the limits.
void check_training_set(const TrainingSet& data);

/// The same for the method inspect.
void fit_inspector(Model::Impl& model, const TrainingSet& data, const Method& method,
                   const Choices& choices);
/// Those that are labelled so, or else all. Throws if they are too few.
Mat good_samples(Model::Impl& model, const TrainingSet& data);
/// Sets an inspector's threshold from them.
void set_alarms(Model::Impl& model, const Mat& good);

/// Weighs the views, and sets the calibration from held-out training samples. Returns the accuracy
/// on those. Tuning may have found the temperature of a lone view already. `sizes` are the
/// classes' in all the training data.
std::optional<double> calibrate(Model::Impl& model, const ViewedExamples& examples,
                                const Row& sizes, std::optional<float> inverse_temperature = {});

/// With the coefficients that benchmarks/fit_gate.py found for that kind.
Gate default_gate(const InputKind& input);

/// What a hit list calls these samples, which come after so many others.
Labels names_of(const TrainingSet& data, Index before = 0);

/// Python's True is 1 in an array, and TRUE in R and in spreadsheets.
Labels spelled_as(const Schema& schema, Labels labels);

/// Joins the duplicates' groups, and notes it.
void group_duplicates(Model::Impl& model, Examples& examples);

/// What goes before the names of a view's arrays.
std::string prefix_of(const View& view);

/// Sets the report's `views` and `solvers`.
void describe_views(const Pipeline& pipeline, FitReport& report);

/// Throws for a NaN or an infinity, with its place. Signals that `may_fall_short` may have NaNs at
/// their ends.
void require_finite(MatrixView samples, bool may_fall_short = false);

} // namespace vicinal
