#include "base/fail.hpp"
#include "base/image_shape.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "base/unicode.hpp"
#include "numeric/curves.hpp"
#include "kinds/signal/units.hpp"
#include "methods/methods.hpp"
#include "model/model_impl.hpp"
#include "pipeline/selection/groups.hpp"
#include "pipeline/selection/tuning.hpp"
#include "vicinal/limits.hpp"

#include <numeric>
#include <utility>

namespace vicinal {
namespace {

Message memory_advice() {
  return Message("use fewer samples or features (", Hint{"resize"}, " for pictures)");
}

} // namespace

void check_training_set(const TrainingSet& data) {
  const auto [values, rows, cols] = data.samples;
  if (rows <= 0 || cols <= 0 || values == nullptr) {
    fail("there is nothing to train on: ", rows, " samples of ", cols, " features");
  }
  if (rows > limits::samples || cols > limits::features) {
    fail("the data has ", rows, " samples of ", cols, " features; the limits are ", limits::samples,
         " and ", limits::features);
  }
  if (!data.labels.empty() && std::ssize(data.labels) != rows) {
    fail("there are ", rows, " samples but ", data.labels.size(), " labels");
  }
  if (!data.groups.empty() && std::ssize(data.groups) != rows) {
    fail("there are ", rows, " samples but ", data.groups.size(), " groups");
  }
  if (!data.schema.describes(cols)) {
    fail("the schema does not describe ", cols, " features");
  }
  require_memory(16 * static_cast<double>(rows * cols), "the fit", memory_advice());
  require_finite(data.samples, !data.schema.axis.empty());
}

namespace {

void check_classes(Model::Impl& model, const TrainingSet& data, const Method& method) {
  const std::string& name = method.info.name;
  const bool has_pool = data.unlabelled && std::ranges::count(data.labels, *data.unlabelled) > 0;
  if (model.classes.empty() && (method.info.needs_labels || has_pool)) {
    fail(name, " needs labels, and the data has none");
  }
  if (model.classes.size() == 1 && (method.info.needs_labels || has_pool)) {
    fail("the data has only one class, '", model.classes.front(), "'; ", name,
         " needs at least two");
  }
  if (!data.unlabelled && model.classes.size() >= 3 &&
      2 * std::ranges::count(data.labels, "-1") > std::ssize(data.labels)) {
    model.note(Note::Type::warning,
               "most labels are -1, which is taken for a class; if it marks "
               "samples without a label, give ",
               Hint{"unlabelled", "-1"});
  }
}

/// Fits the method on one view. Options go by: the user, tuning, the view's preset, the method.
std::pair<ViewModel, Tuned>
fit_view(const Method& method, Choices choices, const View& view, const Examples& examples,
         const Settings& of_values,
         const std::function<Tuned(const Settings&, const Preset&)>& tuner) {
  const Preset preset =
      view.presets.contains(method.info.name) ? view.presets.at(method.info.name) : Preset{};
  if (view.describe) { // the user's are about the samples' own values
    choices.given["power"] = 1.0;
    choices.given["scaling"] = view.scaling;
  }
  for (const std::string& key : preset.inherited) {
    if (of_values.contains(key)) {
      choices.suggested.emplace(key, of_values.at(key));
    }
  }
  Settings fixed = choices.given;
  fixed.insert(choices.suggested.begin(), choices.suggested.end());
  const Tuned tuned = tuner(fixed, preset);
  choices.suggested.insert(tuned.settings.begin(), tuned.settings.end());
  choices.suggested.insert(preset.defaults.begin(), preset.defaults.end());
  report_progress("fitting", 0, 1);
  const Indices rows = all_indices(examples.samples.rows());
  return {{view, FittedEstimator::fit(method, choices, examples, rows), tuned.settings, view.prior},
          tuned};
}

void doubt_accuracy(Model::Impl& model, const Classes& classes, double accuracy) {
  const InputKind& input = model.support.input;
  const double chance =
      static_cast<double>(classes.largest()) / static_cast<double>(classes.of.size());
  const bool may_be_photographs =
      model.schema.image && input.picture() && !model.schema.encoder && input.image.size() >= 1024;
  if (may_be_photographs && accuracy < 0.8) {
    model.note(Note::Type::warning,
               "the held-out accuracy is low; if these are ordinary photographs, try ",
               Hint{"encoder", "dinov2-small"});
  } else if (accuracy < chance + 0.2 * (1 - chance) && chance < 0.8) {
    model.note(Note::Type::warning, "the held-out accuracy, ", std::lround(100 * accuracy),
               " %, is near chance, ", std::lround(100 * chance),
               " %; check the labels, and whether the samples show their classes");
  }
}

} // namespace

Labels names_of(const TrainingSet& data, Index before) {
  Labels names;
  for (Index i = 0; i < data.samples.rows; ++i) {
    std::string name = std::ssize(data.names) == data.samples.rows ? data.names[i] : "";
    if (std::error_code absent; std::filesystem::exists(name.substr(0, name.rfind('#')), absent)) {
      name = std::filesystem::path(name).filename(); // a model need not tell where its data lay
    }
    names.push_back(!name.empty() && is_utf8(name) ? name : std::to_string(before + i + 1));
  }
  return names;
}

void group_duplicates(Model::Impl& model, Examples& examples) {
  if (const Index joined =
          examples.classes.count > 0 ? join_duplicates(examples.samples, examples.classes) : 0;
      joined > 0) {
    model.note(Note::Type::decision, joined,
               " samples are duplicates or near duplicates of others, so each is held out with its "
               "original");
  }
}

void fit_pipeline(Model::Impl& model, const Examples& given, const Method& method,
                  const Choices& choices, bool tune_views) {
  const InputKind input = model.support.input;
  const auto prepared = prepared_for_training(input, given.samples, given.classes);
  Examples examples{.samples = prepared ? MatRef(*prepared) : given.samples,
                    .classes = given.classes,
                    .names = given.names};
  const Indices rows = all_indices(examples.samples.rows());
  const CommonOptions common =
      common_options(method.resolve_defaults(choices, stats_of(examples, rows)));

  group_duplicates(model, examples);
  model.support = method.is_recogniser || input.type != InputKind::Type::flat
                      ? SupportSet::of(input, examples, *common.seed, {}, model.report.inferred > 0)
                      : SupportSet{input, {}};

  const Pipeline earlier = std::exchange(
      model.pipeline, {model.support.kind(), {}, chosen<Step>(common.skip), default_gate(input)});
  Pipeline& pipeline = model.pipeline;
  std::vector<View> views = pipeline.kind->views();
  if (pipeline.skipped == Step::views) {
    views.resize(1);
  }
  const ViewedExamples viewed(*pipeline.kind, views, examples, common);
  Tuned of_values;
  for (const View& view : views) {
    const auto tuner = [&](const Settings& fixed, const Preset& preset) -> Tuned {
      for (const ViewModel& before : earlier.models) {
        if (!tune_views && before.view.name == view.name) {
          return {before.tuned, model.report.tuned};
        }
      }
      return *common.tune && examples.classes.count > 1
                 ? tune(method, fixed, preset, viewed.of(view), *common.seed, views.size() > 1)
                 : Tuned{};
    };
    auto [fitted, tuned] =
        fit_view(method, choices, view, viewed.of(view), of_values.settings, tuner);
    if (pipeline.models.empty()) {
      of_values = tuned;
    }
    pipeline.models.push_back(std::move(fitted));
  }

  model.report.validation_accuracy = of_values.accuracy;
  if (method.is_recogniser) {
    const auto values = examples.samples.leftCols(examples.samples.cols() - input.embedding);
    model.calibration.value_range = Row{{values.minCoeff(), values.maxCoeff()}};
  }
  if (!model.classes.empty() && (choices.calibrated || pipeline.fuses())) {
    const auto accuracy =
        calibrate(model, viewed, examples.classes.sizes(), of_values.inverse_temperature);
    if (views.size() > 1 || (*common.tune && !of_values.accuracy)) {
      model.report.validation_accuracy = accuracy;
    }
  }
  model.report.tuned = of_values.compared;
  for (auto& [key, value] : model.report.tuned) {
    value = pipeline.values().settings.at(key);
  }
  describe_views(pipeline, model.report);
  if (const auto accuracy = model.report.validation_accuracy) {
    doubt_accuracy(model, examples.classes, *accuracy);
  }
}

void read_for_fit(ReadOptions& options, const std::string& method, const Settings& settings) {
  constexpr DataStats any_pictures{
      .samples = 100, .features = 1024, .classes = 10, .largest_class = 10};
  const std::string shape =
      to_string(find_method(method).resolve_defaults({{}, settings}, any_pictures).at("shape"));
  options.shape = parse_image_shape(shape);
  options.inspection = method == "inspect";
  options.photographs = shape == "auto" || options.shape;
}

void describe_views(const Pipeline& pipeline, FitReport& report) {
  const double total = std::transform_reduce(pipeline.models.begin(), pipeline.models.end(), 0.0,
                                             std::plus(), std::mem_fn(&ViewModel::weight));
  report.solvers.clear();
  report.views.clear();
  for (const ViewModel& model : pipeline.models) {
    report.views[model.view.name] = model.weight / total;
    for (SolverReport solver : model.estimator.solvers) {
      solver.name = prefix_of(model.view) + solver.name;
      report.solvers.push_back(solver);
    }
  }
}

void require_finite(MatrixView samples, bool may_fall_short) {
  const auto values = mapped(samples);
  for (Index i = 0; i < values.rows(); ++i) {
    if ((values.row(i) * 0).sum() == 0) { // fails only for a NaN or an infinity
      continue;
    }
    Index first = 0;
    Index end = values.cols();
    while (may_fall_short && first + 1 < end && std::isnan(values(i, first))) {
      ++first;
    }
    while (may_fall_short && first + 1 < end && std::isnan(values(i, end - 1))) {
      --end;
    }
    for (Index j = first; j < end; ++j) {
      if (!std::isfinite(values(i, j))) {
        fail("row ", i + 1, ", column ", j + 1, " is ",
             std::isnan(values(i, j)) ? "NaN" : "infinite",
             "; give it a value, or leave the row out");
      }
    }
  }
}

Fit fit(const TrainingSet& data, const std::string& method, const Settings& settings,
        const Context& context) {
  return fit_with(data, method, {settings}, context);
}

Fit fit_with(const TrainingSet& data, const std::string& method, Choices choices,
             const Context& context) {
  const Method& found = find_method(method);
  std::erase_if(choices.given, [](const auto& entry) {
    return to_string(entry.second) == "auto" && entry.first != "shape";
  });
  const RunScope scope(context);
  check_training_set(data);
  Model::Impl model;
  // A reference that falls short of the axis is held level, which adds no peak.
  const bool falls_short = !data.schema.axis.empty() && mapped(data.samples).hasNaN();
  const Mat whole = falls_short ? interpolated_rows(mapped(data.samples)) : Mat();
  Examples examples{.samples = mapped(falls_short ? viewed(whole) : data.samples),
                    .classes = classes_with_pool(data, model.classes),
                    .names = names_of(data)};
  const bool inspects = method == "inspect";
  if (!inspects) {
    check_classes(model, data, found);
  }
  try {
    Indices labelled = all_indices(data.samples.rows);
    std::erase_if(labelled, [&](Index i) {
      return !data.labels.empty() && data.labels[i] == data.unlabelled;
    });
    const DataStats stats = stats_of(examples, labelled);
    choices.given["shape"] = found.resolve_defaults(choices, stats).at("shape");
    if (choices.given["shape"] == Value("auto")) {
      choices.given["shape"] = find_shape(examples.samples, data.schema);
    }
    model.schema = data.schema;
    if (Units& units = model.schema.units; !data.schema.axis.empty()) {
      units.background = usual_background(examples.samples, units.values);
    }
    model.support.input =
        InputKind::parse(to_string(choices.given["shape"]), data.samples.cols, data.schema);
    model.asked = {choices.given, {}, choices.class_weights};
    if (found.is_recogniser) {
      model.index.enter(examples, false);
    }
    inspects ? fit_inspector(model, data, found, choices)
             : fit_with_pool(model, examples, found, choices, true);
    model.tuned_on = model.report.given + model.report.inferred;
    const Model fitted = finished(std::move(model));
    return {fitted, fitted.report()};
  } catch (const std::bad_alloc&) {
    fail("the fit ran out of memory; set tune=false, or ", memory_advice());
  }
}

} // namespace vicinal
