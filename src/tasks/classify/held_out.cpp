// What a model learns from its held-out samples.
#include "base/parallel.hpp"
#include "pipeline/selection/shortcut.hpp"
#include "pipeline/selection/softmax.hpp"
#include "pipeline/selection/tuning.hpp"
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

/// Of the classes with at least two held-out samples that no held-out sample is taken for.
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
    model.note(Note::Type::warning, "no held-out sample is taken for the rare class ",
               listed(take(model.classes, rare), 5),
               ", so the model may never answer it; set class_weight=balanced");
  } else if (!missed.empty()) {
    model.note(Note::Type::decision, "no held-out sample is taken for the class ",
               listed(take(model.classes, missed), 5), "; check its labels, or add samples");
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

} // namespace

std::optional<double> learn_from_held_out(Classifier& model, const Examples& given,
                                          const ViewedExamples& examples, const Row& sizes,
                                          std::optional<float> inverse_temperature) {
  Pipeline& pipeline = model.pipeline;
  const Classes& classes = examples.given.classes;
  const CommonOptions options = common_options(pipeline.values().settings);
  const bool fuses = pipeline.fuses();
  const bool is_recogniser = pipeline.values().method->is_recogniser;
  const bool balances = chosen<ClassWeight>(options.class_weight) == ClassWeight::balanced &&
                        sizes.maxCoeff() > sizes.minCoeff();
  constexpr float skew = 5; // past it, a few folds would hold out too few of the rare classes
  const bool skewed = balances || sizes.maxCoeff() >= skew * std::max(sizes.minCoeff(), 2.0F);
  report_progress("calibrating", 0, 1);
  Random random(*options.seed + 1ULL); // not tuning's folds
  const Indices rows = tuning_rows(classes, random);
  // With few samples, each one that a fold lacks makes it much weaker than the real model.
  constexpr Index few_samples = 500;
  constexpr Index usual_folds = 5;
  const bool folds_are_cheap = is_recogniser && !fuses && std::ssize(rows) <= few_samples;
  auto folds =
      validation_folds(classes, rows, folds_are_cheap ? 2 * usual_folds : usual_folds, random,
                       skewed ? std::ssize(rows) : enough_to_compare(classes.count, fuses));
  if (!is_recogniser && !skewed) { // one number needs fewer samples than a threshold does
    folds.resize(inverse_temperature && !fuses ? 0 : std::min<std::size_t>(folds.size(), 2));
  }

  // With nothing to hold out: the more classes share a code, the less the true one gets of it. A
  // table's few values are rebuilt by the nearest atom nearly alone, right or wrong.
  constexpr float growth = 0.55F;
  constexpr float of_tables = 1.2F;
  const bool is_table = DataStats{.features = pipeline.values().features}.is_table();
  const float usual_inverse_temperature =
      (is_table ? of_tables : 2) * std::pow(static_cast<float>(classes.count), growth);
  Calibration& calibration = model.calibration = {.value_range = model.calibration.value_range};
  calibration.inverse_temperature = Row{{inverse_temperature.value_or(usual_inverse_temperature)}};
  std::optional<double> accuracy;
  Prediction found;
  PanelFit voters(model.voters_views(), given, rows, *options.seed);
  // A glance knows nothing of class weights, and saves little on a lone view.
  const bool may_glance = is_recogniser && fuses && !balances && model.asked.class_weights.empty();
  if (!folds.empty()) {
    CrossFit cross_fit(pipeline, examples, folds);
    found = fuses ? cross_fit.stack(pipeline) : cross_fit.predictions();
    found.scores = voters.weigh(cross_fit.rows, found.scores, cross_fit.truth);
    calibration.inverse_temperature[0] =
        calibrated_inverse_temperature(found.scores, cross_fit.truth);
    if (balances) {
      calibration.balance(found.scores, cross_fit.truth, sizes);
    }
    accuracy = share_right(calibration.with_offsets(found.scores), cross_fit.truth);
    note_unanswered(model, calibration.with_offsets(found.scores), cross_fit.truth, sizes);
    calibration.shortcut = may_glance ? learn_shortcut(cross_fit, found.scores) : Row();
  } else if (constexpr Index few_classes =
                 10; // among so few, one is often much the nearest by chance
             may_glance && voters.panel.voters.empty() && classes.count > few_classes) {
    calibration.shortcut = untested_shortcut();
  }
  // The more classes, the less likely that chance sets them all apart. Past five it hardly counts.
  constexpr float reach_of_two = 0.3F;
  constexpr Index most_doubted = 5;
  if (folds.empty() && is_recogniser && classes.count <= most_doubted &&
      model.kind->varies_in_few_ways) {
    calibration.untested_reach =
        Row{{reach_of_two * std::pow(static_cast<float>(classes.count - 1), 2.0F)}};
  }
  model.panel = std::move(voters.panel);
  apply_class_weights(model);

  // A class's only sample, held out, is a near stranger. Known samples are more familiar than that.
  constexpr Index fewest_held_out = 8;
  if (is_recogniser && found.residual.size() < std::min(classes.count, fewest_held_out) &&
      classes.count > 2) {
    // Each fold is a model of its own, so both are few.
    constexpr Index enough = 600;
    constexpr Index most_folds = 6;
    const Indices some = std::ssize(rows) > enough ? random.choose(rows, enough) : rows;
    calibration.learn_known(
        CrossFit(pipeline, examples, stranger_folds(classes, some, most_folds)).predictions(), 1);
    model.note(Note::Type::decision, "with one sample a class, a rejection threshold keeps out "
                                     "only what is unlike every class");
  } else if (is_recogniser && !folds.empty()) {
    calibration.learn_known(found, mean_class_size(classes, tested_rows(folds)));
  }
  return accuracy;
}

} // namespace vicinal
