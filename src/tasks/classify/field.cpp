// Samples from the field may differ from the training data: to notice that, and to adapt to it.
#include "base/fail.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/familiarity.hpp"
#include "pipeline/selection/softmax.hpp"
#include "tasks/answers.hpp"
#include "tasks/classify/classifier.hpp"

namespace vicinal {

void Classifier::calibrate(const Prepared& data) {
  constexpr Index fewest = 10; // fewer tell less than the held-out training samples do
  const Index count = std::ssize(data.rows);
  if (count < fewest) {
    fail("calibration needs at least ", fewest, " new samples of the model's classes, and has ",
         count);
  }
  Matrix found = map_batches(data.examples().samples, all_indices(count), [&](const Mat& batch) {
    const Inference inference = ensemble(batch);
    const Mat own = inference.values();
    return hstack(own, novelty_measures(inference, own, ensemble.usual_lead));
  });
  const Mat scores = calibration.with_offsets(mapped(found).leftCols(std::ssize(classes)));
  calibration.label_noise = calibration.one_shot_radius = {};
  calibration.field_samples = Row{{static_cast<float>(count)}};
  calibration.inverse_temperature = Row{{calibrated_inverse_temperature(scores, data.classes.of)}};
  if (recipe().is_recogniser) {
    calibration.learn_known(mapped(found).rightCols(found.cols - scores.cols()), INFINITY);
  }
  note(Note::Type::decision, "calibrated on ", count, " samples, of which the model names ",
       std::lround(100 * share_right(scores, data.classes.of)), " % rightly");
}

std::optional<Message> Classifier::mismatch(const MatRef& queries, const Row& familiarity,
                                            std::optional<double> reject) const {
  // A few strangers are what a model is for. It speaks up only where most of many queries are far
  // below its usual threshold, or many more are rejected than was asked for.
  constexpr double fewest_for_far = 5;
  constexpr double fewest_for_rate = 20;
  constexpr double usual_rate = 0.05;
  constexpr float far_below = 0.3F;
  constexpr double most = 0.8;
  constexpr double likely_strangers = 0.2;
  if (const Row& range = calibration.value_range;
      range.size() > 0 &&
      (kind->has_full_scale || values().preprocessing.scaling() != Scaling::unit)) {
    if (auto message = scale_mismatch(queries, range[0], range[1])) {
      return message;
    }
  }
  const auto known = static_cast<double>((!familiarity.array().isNaN()).count());
  if (calibration.familiarities.size() == 0 || known < fewest_for_far) {
    return {};
  }
  const auto share_below = [&](float limit) {
    return static_cast<double>((familiarity.array() < limit).count()) / known;
  };
  if (const double share = share_below(far_below * rejection_threshold(*this, usual_rate));
      share >= most) {
    return Message(
        std::lround(100 * share),
        " % of these samples are unlike all of the training data, so their labels may "
        "mean little; check their kind, units and layout, or calibrate the model on some");
  }
  if (const double share = reject ? share_below(rejection_threshold(*this, *reject)) : 0;
      reject && known >= fewest_for_rate &&
      share > likely_strangers + 2 * std::max(*reject, least_rejection_rate(*this))) {
    return Message(std::lround(100 * share), " % of these samples are rejected; if they are of "
                                             "known classes, calibrate the model on some of them");
  }
  return {};
}

} // namespace vicinal
