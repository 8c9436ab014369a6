// What a model learns from its left-out samples.
#include "base/parallel.hpp"
#include "pipeline/familiarity.hpp"
#include "pipeline/selection/groups.hpp"
#include "pipeline/selection/softmax.hpp"
#include "pipeline/selection/tuning.hpp"
#include "pipeline/selection/weights.hpp"
#include "tasks/classify/classifier.hpp"

#include <set>

namespace vicinal {
namespace {

/// In samples that are no duplicates or replicates of each other, over the classes of those rows.
float mean_class_size(const Classes& classes, const Indices& rows) {
  std::set<std::pair<Index, Index>> distinct;
  Row sizes = Row::Zero(classes.count);
  for (Index i = 0; i < std::ssize(classes.of); ++i) {
    sizes[classes.of[i]] += distinct.emplace(classes.of[i], classes.group_of(i)).second ? 1 : 0;
  }
  return sizes(take(classes.of, rows)).mean();
}

/// Warns of the classes that have at least two held-out samples, but are never the answer.
void note_unanswered(Classifier& model, const Mat& scores, const Indices& truth, const Row& sizes) {
  constexpr float sizeable = 10;  // a smaller class may be missed by chance
  constexpr float rare_below = 3; // times smaller than the largest
  Row tested = Classes{truth, scores.cols()}.sizes();
  for (Index i = 0; i < scores.rows(); ++i) {
    tested[argmax(scores, i)] = 0;
  }
  Indices missed = all_indices(scores.cols());
  Indices rare = missed;
  std::erase_if(missed, [&](Index c) { return tested[c] < 2 || sizes[c] < sizeable; });
  std::erase_if(rare,
                [&](Index c) { return tested[c] < 2 || rare_below * sizes[c] > sizes.maxCoeff(); });
  if (!rare.empty() && model.calibration.offsets.size() == 0 && model.asked.class_weights.empty()) {
    model.note(Note::Type::warning, "on held-out samples, the answer is never the rare class ",
               listed(take(model.classes, rare), 5), "; set class_weight=balanced");
  } else if (!missed.empty()) {
    model.note(Note::Type::decision, "on held-out samples, the answer is never the class ",
               listed(take(model.classes, missed), 5), "; check its labels, or add samples");
  }
}

/// For the validation page. A pool's guesses would only show that the model agrees with itself.
void keep_confusion(Classifier& model, const LeftOutScores& tested, const Examples& given) {
  constexpr std::size_t most_names = 100;
  std::map<std::array<Index, 2>, float> counts;
  model.mistaken.clear();
  for (Index k = 0; k < std::ssize(tested.rows) && model.report.inferred == 0; ++k) {
    const Index truth = given.classes.of[tested.rows[k]];
    const Index answer = argmax(tested.scores, k);
    ++counts[{truth, answer}];
    if (truth != answer && model.mistaken.size() < most_names) {
      model.mistaken.push_back(concat(given.name_of(tested.rows[k]), ": ", model.classes[truth],
                                      ", taken for ", model.classes[answer]));
    }
  }
  model.confusion.resize(std::ssize(counts), 3);
  for (Index k = 0; const auto& [pair, count] : counts) {
    model.confusion.row(k++) << static_cast<float>(pair[0]), static_cast<float>(pair[1]), count;
  }
}

/// A class's weight multiplies its odds.
void apply_class_weights(Classifier& model) {
  Calibration& calibration = model.calibration;
  for (Index c = 0; c < std::ssize(model.classes); ++c) {
    if (const auto weight = model.asked.class_weights.find(model.classes[c]);
        weight != model.asked.class_weights.end()) {
      calibration.offsets.conservativeResizeLike(Row::Zero(std::ssize(model.classes)));
      calibration.offsets[c] += static_cast<float>(std::log(std::max(weight->second, 1e-30))) /
                                calibration.inverse_temperature[0];
    }
  }
}

/// The rows that are left out, and for a method without a closed form the folds that do it.
struct Holdout {
  Indices rows;
  std::vector<Split> folds = {};
  /// Otherwise their classes go with them, so that they are near strangers.
  bool have_classmates = true;
};

bool are_enough(const Indices& rows, const Classes& classes) {
  constexpr Index fewest = 8;
  return std::ssize(rows) >= std::min(classes.count, fewest);
}

Holdout left_out_in_closed_form(const Classes& classes) {
  const Indices rows = testable_rows(classes);
  return are_enough(rows, classes) ? Holdout{rows}
                                   : Holdout{all_indices(std::ssize(classes.of)), {}, false};
}

/// Cross-validated scores of the `rows`. A rare class needs more folds, to be held out often
/// enough.
Holdout left_out_by_folds(const Classifier& model, const Classes& classes, const Indices& rows,
                          bool has_rare_class, bool has_temperature, Random& random) {
  // With few samples, each one that a fold lacks makes it much weaker than the real model.
  constexpr Index few_samples = 500;
  constexpr Index usual_folds = 5;
  const bool is_recogniser = model.recipe().is_recogniser;
  const bool fuses = model.kind->has_nuisances;
  const bool folds_are_cheap = is_recogniser && !fuses && std::ssize(rows) <= few_samples;
  auto folds =
      validation_folds(classes, rows, folds_are_cheap ? 2 * usual_folds : usual_folds, random,
                       has_rare_class ? std::ssize(rows) : enough_to_compare(classes.count, fuses));
  if (!is_recogniser && !has_rare_class) { // one number needs fewer samples than a threshold does
    folds.resize(has_temperature && !fuses ? 0 : std::min<std::size_t>(folds.size(), 2));
  }
  if (!is_recogniser || are_enough(tested_rows(folds), classes)) {
    return {tested_rows(folds), folds, !folds.empty()};
  }
  // Each fold is a model of its own, so both are few.
  constexpr Index enough = 600;
  constexpr Index most_folds = 6;
  folds = stranger_folds(classes, random.choose(rows, enough), most_folds);
  return {tested_rows(folds), folds, false};
}

/// An expert for each kernel view. They learn from these `rows` of the samples as they were given.
std::vector<Candidate> ridge_candidates(const Classifier& model, const Examples& given,
                                        const Indices& rows, const Indices& left_out) {
  const auto vote = model.settings.find("vote");
  const std::vector<View> views = views_of(*model.kind, model.support.state, true);
  if (vote == model.settings.end() || vote->second != Value(true) || views.empty()) {
    return {};
  }
  const Hypothesis samples =
      model.ensemble.kind->first_hypothesis(take_rows(given.samples, rows), model.ensemble.skipped);
  auto candidates = fit_class_ridges(views, samples, given.classes.subset(rows), model.seed());
  Indices places(given.samples.rows());
  for (Index k = 0; const Index row : rows) {
    places[row] = k++;
  }
  for (Candidate& candidate : candidates) {
    candidate.select(take(places, left_out));
  }
  return candidates;
}

/// For a model of which no sample has a classmate to be tested against.
void calibrate_untested(Classifier& model, std::optional<float> inverse_temperature) {
  constexpr float sharpness = 4; // the more classes, the further the true one must be ahead of each
  const auto classes = static_cast<float>(model.classes.size());
  model.calibration.inverse_temperature =
      Row{{inverse_temperature.value_or(sharpness * std::log(std::max(classes, 2.0F)))}};
  if (model.recipe().is_recogniser) {
    model.calibration.one_shot_radius =
        Row{{model.kind->one_shot_radius(std::ssize(model.classes))}};
  }
}

} // namespace

LeftOutScores learn_from_left_out(Classifier& model, std::vector<Candidate> candidates,
                                  const Examples& given, const ViewedExamples& examples,
                                  const Row& sizes, std::optional<float> inverse_temperature) {
  constexpr float skew = 5;
  const Classes& classes = given.classes;
  const bool balances =
      chosen<ClassWeight>(common_options(model.settings).class_weight) == ClassWeight::balanced &&
      sizes.maxCoeff() > sizes.minCoeff();
  const bool has_rare_class =
      balances || sizes.maxCoeff() >= skew * std::max(sizes.minCoeff(), 2.0F);
  report_progress("calibrating", 0, 1);
  Random random(model.seed() + 1ULL); // not tuning's folds
  const Indices some = tuning_rows(classes, random);
  const bool is_closed = !candidates[0].values.empty();
  const auto [rows, folds, have_classmates] =
      is_closed ? left_out_in_closed_form(classes)
                : left_out_by_folds(model, classes, some, has_rare_class,
                                    inverse_temperature.has_value(), random);
  for (Candidate& one : candidates) {
    is_closed ? one.select(rows) : answer_by_folds(one, examples.of(one.member.view), folds);
  }
  std::ranges::move(ridge_candidates(model, given, some, rows), std::back_inserter(candidates));
  const Indices truth = have_classmates ? take(classes.of, rows) : Indices();
  const Inference left_out = weigh_members(model.ensemble, std::move(candidates), truth);
  const Mat scores = left_out.values();

  Calibration& calibration = model.calibration = {.value_range = model.calibration.value_range};
  const float class_size = have_classmates ? mean_class_size(classes, rows) : 1;
  LeftOutScores tested;
  if (have_classmates) {
    const Mat two = top_two(scores);
    model.ensemble.usual_lead = quantile(two.col(0) - two.col(1), 0.5F);
    calibration.inverse_temperature = Row{{calibrated_inverse_temperature(scores, truth)}};
    if (balances) {
      calibration.balance(scores, truth, sizes);
    }
    tested = {rows, calibration.with_offsets(scores)};
    tested.accuracy = share_right(tested.scores, truth);
    tested.gain = std::sqrt(class_size / std::max(class_size - 1, 1.0F));
    calibration.inverse_temperature *= tested.gain;
    note_unanswered(model, tested.scores, truth, sizes);
  } else {
    model.ensemble.usual_lead = model.recipe().is_recogniser ? 1 : 0;
    // Noise favours the raw values, but nothing has shown that an offset does not mislead them.
    model.ensemble.gate.coefficients.erase("values.noise");
    model.ensemble.gate.coefficients.erase("view.residual");
    calibrate_untested(model, inverse_temperature);
  }
  keep_confusion(model, tested, given);
  apply_class_weights(model);
  if (model.recipe().is_recogniser && (have_classmates || classes.count > 2)) {
    // A copy would only lend a threshold a false precision.
    calibration.learn_known(
        take_rows(novelty_measures(left_out, scores, model.ensemble.usual_lead),
                  without_copies(take_rows(given.samples, rows), classes.subset(rows))),
        class_size);
    if (!have_classmates) {
      model.note(Note::Type::decision, "with one sample a class, a rejection threshold keeps out "
                                       "only what is unlike every class");
    }
  } else if (model.recipe().is_recogniser) {
    calibration.standards = Mat{{0, 0, 0}, {1, 1, 1}};
  }
  return tested;
}

} // namespace vicinal
