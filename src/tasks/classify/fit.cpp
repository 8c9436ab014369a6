// Fits a classifier's views.
#include "base/fail.hpp"
#include "base/number.hpp"
#include "base/parallel.hpp"
#include "pipeline/selection/tuning.hpp"
#include "tasks/classify/classifier.hpp"

#include <utility>

namespace vicinal {
namespace {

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

void doubt_accuracy(Classifier& model, const Classes& classes, double accuracy) {
  constexpr double least_gain = 0.2; // as a share of the way from chance to no mistake
  const double chance =
      static_cast<double>(classes.largest()) / static_cast<double>(classes.of.size());
  if (const auto advice = model.kind->advice(accuracy)) {
    model.note(Note::Type::warning, *advice);
  } else if (accuracy < std::lerp(chance, 1, least_gain) && chance < 1 - least_gain) {
    model.note(Note::Type::warning, "the held-out accuracy, ", std::lround(100 * accuracy),
               " %, is near chance, ", std::lround(100 * chance),
               " %; check the labels, and whether the samples show their classes");
  }
}

/// Whole numbers may name classes, however many.
void refuse_quantities(const Labels& classes, Index samples) {
  constexpr Index fewest = 6;
  std::vector<double> numbers;
  for (std::string name : classes) {
    std::ranges::replace(name, ',', '.');
    numbers.push_back(read_real(name).value_or(NAN));
  }
  const auto all = Eigen::ArrayXd::Map(numbers.data(), std::ssize(numbers));
  if (const Index count = all.size(); count >= fewest && 2 * count > samples && !all.hasNaN() &&
                                      2 * (all != all.floor()).count() >= count) {
    fail("the labels are ", count, " different numbers, such as ", listed(classes, 3),
         ", and no classes; to learn a quantity, give ", Hint{"method", "regress"});
  }
}

} // namespace

void fit_pipeline(Classifier& model, const Examples& given, const Choices& choices,
                  bool tune_views) {
  const Kind& kind = *model.kind;
  const Method& method = model.recipe();
  const auto mended = kind.mended(given.samples, given.classes);
  const Examples examples{.samples = mended ? MatRef(*mended) : given.samples,
                          .classes = given.classes,
                          .names = given.names};
  const Indices rows = all_indices(examples.samples.rows());
  const CommonOptions common = common_options(model.resolved(choices, stats_of(examples, rows)));
  if (method.is_recogniser || kind.has_nuisances) {
    model.support = SupportSet::of(
        kind, given,
        model.report.inferred > 0 ? rows : SupportSet::enough_of(kind, examples, *common.seed));
  }

  const Pipeline earlier =
      std::exchange(model.pipeline,
                    {kind.fitted(model.support.state), {}, chosen<Step>(common.skip), kind.gate()});
  Pipeline& pipeline = model.pipeline;
  std::vector<View> views = pipeline.kind->current_views();
  if (pipeline.skipped == Step::views) {
    views.resize(1);
  }
  const ViewedExamples viewed(*pipeline.kind, views, examples, common);
  Tuned of_values;
  std::map<std::string, double> optimism;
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
    optimism[view.name] = tuned.optimism;
    pipeline.models.push_back(std::move(fitted));
  }

  model.settings = pipeline.values().settings;
  model.report.validation_accuracy = of_values.accuracy;
  const bool has_voters = !model.voters_views().empty();
  if (method.is_recogniser) {
    const auto values = examples.samples.leftCols(examples.samples.cols() - kind.embedding);
    model.calibration.value_range = Row{{values.minCoeff(), values.maxCoeff()}};
  }
  if (!model.classes.empty() && (choices.calibrated || pipeline.fuses() || has_voters)) {
    const auto accuracy = learn_from_held_out(model, given, viewed, examples.classes.sizes(),
                                              of_values.inverse_temperature);
    if (views.size() > 1 || has_voters || (*common.tune && !of_values.accuracy)) {
      model.report.validation_accuracy = accuracy;
    }
  }
  model.report.tuned = of_values.compared;
  for (auto& [key, value] : model.report.tuned) {
    value = pipeline.values().settings.at(key);
  }
  describe_views(model);
  // Each view's tuning picked what happened to suit these very samples.
  for (const auto& [name, share] : model.report.views) {
    if (auto& accuracy = model.report.validation_accuracy; accuracy && optimism.contains(name)) {
      *accuracy = std::max(*accuracy - share * optimism.at(name), 0.0);
    }
  }
  if (const auto accuracy = model.report.validation_accuracy) {
    doubt_accuracy(model, examples.classes, *accuracy);
  }
}

void Classifier::fit(const Prepared& data, const Choices& choices) {
  const bool needs_labels =
      method->needs_labels || (ledger.size() > 0 && ledger.size() < std::ssize(data.rows));
  if (classes.empty() && needs_labels) {
    fail(method->name, " needs labels, and the data has none");
  }
  if (classes.size() == 1 && needs_labels) {
    fail("the data has only one class, '", classes.front(), "'; ", method->name,
         " needs at least two");
  }
  if (method->needs_labels) {
    refuse_quantities(classes, ledger.size());
  }
  asked = {choices.given, {}, choices.class_weights};
  Examples examples = data.examples();
  if (classes.empty()) {
    examples.classes = {};
  }
  fit_with_pool(*this, examples, choices, true);
  tuned_on = report.given + report.inferred;
  if (!kind->has_nuisances) {
    note_unheeded(choices, {"skip"});
  }
}

} // namespace vicinal
