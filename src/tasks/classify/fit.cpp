// Fits a classifier's views.
#include "base/fail.hpp"
#include "base/number.hpp"
#include "base/parallel.hpp"
#include "methods/lclrd_span.hpp"
#include "pipeline/selection/groups.hpp"
#include "pipeline/selection/tuning.hpp"
#include "tasks/classify/classifier.hpp"
#include "vicinal/lclrd.hpp"

#include <utility>

namespace vicinal {
namespace {

/// Options go by: the user, tuning, the view's preset, the method.
Choices choices_for(const View& view, Choices choices, const Preset& preset,
                    const Settings& tuned = {}) {
  if (view.describe) { // the user's are about the samples' own values
    choices.given["power"] = 1.0;
    choices.given["scaling"] = view.scaling;
  }
  choices.suggested.insert(tuned.begin(), tuned.end());
  choices.suggested.insert(preset.defaults.begin(), preset.defaults.end());
  return choices;
}

Settings fixed_in(const Choices& choices) {
  Settings fixed = choices.given;
  fixed.insert(choices.suggested.begin(), choices.suggested.end());
  return fixed;
}

/// Tunes the method on one view, unless the `earlier` members have done that, and fits it.
std::pair<Candidate, Tuned> fit_method(const Classifier& model, const Choices& choices,
                                       const View& view, const Examples& examples,
                                       const std::vector<Member>& earlier, bool of_several_views) {
  const Method& method = model.recipe();
  const Preset preset = method.info.name == LclrdOptions::method ? view.preset : Preset{};
  const CommonOptions common = common_options(model.settings);
  Tuned tuned;
  if (const auto before =
          std::ranges::find(earlier, view.name, [](const Member& one) { return one.view.name; });
      before != earlier.end()) {
    tuned = {before->tuned, model.report.tuned};
  } else if (*common.tune && examples.classes.count > 1) {
    tuned = tune(method, fixed_in(choices_for(view, choices, {})), preset, examples, *common.seed,
                 of_several_views);
  }
  report_progress("fitting", 0, 1);
  const auto expert =
      method_expert(FittedEstimator::fit(method, choices_for(view, choices, preset, tuned.settings),
                                         examples, all_indices(examples.samples.rows())));
  return {{{.view = view, .expert = expert, .tuned = tuned.settings}}, tuned};
}

/// The accuracy whose log odds against `chance` are `gain` times as great.
double accuracy_with_gain(double accuracy, double chance, double gain) {
  const auto odds = [](double share) { return share / (1 - share); };
  return accuracy <= chance || accuracy >= 1
             ? accuracy
             : 1 - 1 / (1 + odds(chance) * std::pow(odds(accuracy) / odds(chance), gain));
}

/// Says what the `held_out` accuracy means for new samples.
void note_accuracy(Classifier& model, const Classes& classes, double held_out, double gain) {
  constexpr double noticeable = 0.03;
  constexpr double least_skill = 0.2; // as a share of the way from chance to no mistake
  const double chance =
      static_cast<double>(classes.largest()) / static_cast<double>(classes.of.size());
  // With a pool, the figure shows only how well the model agrees with its own guesses.
  const double expected =
      accuracy_with_gain(held_out, chance, model.report.inferred > 0 ? 1 : gain);
  if (expected >= held_out + noticeable) {
    model.note(Note::Type::decision,
               "a held-out sample lacks one of its few classmates, so expect about ",
               std::lround(100 * expected), " % right on new samples");
  }
  if (const auto advice = model.kind->advice(expected)) {
    model.note(Note::Type::warning, *advice);
  } else if (expected < std::lerp(chance, 1, least_skill) && chance < 1 - least_skill) {
    model.note(Note::Type::warning, "the held-out accuracy, ", std::lround(100 * held_out),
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

/// The samples without their gross errors, if they have any. Where such errors prove to tell the
/// classes, the model is set to leave them in its queries too.
std::optional<Mat> repaired_examples(Classifier& model, const Examples& given, Choices& choices) {
  auto cleaned = model.kind->repaired_training(given.samples, given.classes);
  if (cleaned && cleaned->size() == 0) {
    cleaned.reset();
    if (chosen<Step>(common_options(model.settings).skip) == Step::nothing) {
      model.settings["skip"] = choices.given["skip"] = "mending";
      model.note(Note::Type::decision, "most samples of a class have peaks that their classmates "
                                       "have elsewhere, so such peaks are not taken for damage");
    }
  }
  return cleaned;
}

} // namespace

LeftOutScores fit_ensemble(Classifier& model, const Examples& given, Choices choices,
                           bool tune_views) {
  const Kind& kind = *model.kind;
  const Method& method = model.recipe();
  const Indices rows = all_indices(given.samples.rows());
  model.settings = model.resolved(choices, stats_of(given, rows));
  // Flat rows without a vote are for the paper's method alone.
  const bool is_lclrd = method.info.name == LclrdOptions::method;
  const bool fuses = kind.has_nuisances || (is_lclrd && model.settings.at("vote") == Value(true));
  const bool is_closed = is_lclrd && fuses && suits_span(fixed_in(choices), std::ssize(rows));
  // In a table, equal rows tell how common they are. Elsewhere a copy only crowds the shortlists.
  if (is_closed && model.report.inferred == 0 && !model.coding && !stats_of(given, {}).is_table()) {
    if (const Indices some = without_copies(given.samples, given.classes); some != rows) {
      const Mat samples = take_rows(given.samples, some);
      LeftOutScores left_out =
          fit_ensemble(model,
                       {.samples = samples,
                        .classes = given.classes.subset(some),
                        .names = given.names.empty() ? Labels() : take(given.names, some)},
                       choices, tune_views);
      left_out.rows = take(some, left_out.rows);
      return left_out;
    }
  }
  const auto cleaned = repaired_examples(model, given, choices);
  const Examples examples{.samples = cleaned ? MatRef(*cleaned) : given.samples,
                          .classes = given.classes,
                          .names = given.names};

  const CommonOptions common = common_options(model.settings);
  if (method.is_recogniser || kind.has_nuisances) {
    model.support = SupportSet::of(
        kind, given,
        model.report.inferred > 0 ? rows : SupportSet::enough_of(kind, examples, *common.seed));
  }

  const Step skipped = chosen<Step>(common.skip);
  const Ensemble earlier =
      std::exchange(model.ensemble, {kind.fitted(model.support.state), {}, skipped, kind.gate()});
  std::vector<View> views = views_of(kind, model.support.state, false);
  views.resize(skipped == Step::views ? 1 : views.size());
  const ViewedExamples viewed(*model.ensemble.kind, views, examples, common, is_closed);
  std::vector<Candidate> candidates(views.size());
  std::vector<Tuned> tuned(views.size());
  report_progress("fitting", 0, 1);
  parallel_for(is_closed ? std::ssize(views) : 0, [&](Index v) {
    const QuietScope quiet;
    candidates[v] =
        fit_span(views[v], choices_for(views[v], choices, views[v].preset), viewed.of(views[v]));
    tuned[v].compared = candidates[v].member.tuned;
  });
  for (std::size_t v = 0; v < views.size() && !is_closed; ++v) {
    std::tie(candidates[v], tuned[v]) =
        fit_method(model, choices, views[v], viewed.of(views[v]),
                   tune_views ? std::vector<Member>() : earlier.members, views.size() > 1);
  }

  model.ensemble.members = {candidates[0].member};
  model.settings = model.values().settings;
  model.report.validation_accuracy = tuned[0].accuracy;
  if (method.is_recogniser) {
    const auto values = examples.samples.leftCols(examples.samples.cols() - kind.embedding);
    model.calibration.value_range = Row{{values.minCoeff(), values.maxCoeff()}};
  }
  LeftOutScores left_out;
  if (!model.classes.empty() && (choices.calibrated || fuses)) {
    left_out = learn_from_left_out(model, candidates, given, viewed, examples.classes.sizes(),
                                   tuned[0].inverse_temperature);
    if (fuses || (*common.tune && !tuned[0].accuracy)) {
      model.report.validation_accuracy = left_out.accuracy;
    }
  }
  model.report.tuned = tuned[0].compared;
  for (auto& [key, value] : model.report.tuned) {
    value = model.settings.at(key);
  }
  describe_views(model);
  // Each view's tuning picked what happened to suit these very samples.
  for (std::size_t v = 0; v < views.size(); ++v) {
    if (auto& accuracy = model.report.validation_accuracy;
        accuracy && model.report.views.contains(views[v].name)) {
      *accuracy =
          std::max(*accuracy - model.report.views.at(views[v].name) * tuned[v].optimism, 0.0);
    }
  }
  if (const auto accuracy = model.report.validation_accuracy) {
    note_accuracy(model, examples.classes, *accuracy, left_out.gain);
  }
  return left_out;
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
