#include "pipeline/selection/calibration.hpp"

#include "pipeline/familiarity.hpp"
#include "pipeline/selection/softmax.hpp"

namespace vicinal {

Calibration Calibration::extract(State& state, Index classes) {
  const auto take_out = [&](const char* name, Index size) {
    Row values = state.has(name) ? Row(state.get(name, 1, size)) : Row();
    state = state.without({name});
    return values;
  };
  Calibration calibration;
  calibration.inverse_temperature = take_out("sharpness", 1);
  calibration.offsets = take_out("offsets", classes);
  calibration.usual_misfits = take_out("usual_misfits", 4);
  calibration.familiarities = take_out("familiarities", State::some);
  calibration.value_range = take_out("value_range", 2);
  calibration.label_noise = take_out("label_noise", 1).cwiseMax(0).cwiseMin(1);
  calibration.field_samples = take_out("field_samples", 1);
  calibration.one_shot_radius = take_out("one_shot_radius", 1);
  if (state.has("novelty_standards")) {
    calibration.standards = state.get("novelty_standards", 2, 3);
    state = state.without({"novelty_standards"});
  }
  return calibration;
}

State Calibration::state() const {
  State state;
  for (const auto& [name, values] : {std::pair("sharpness", inverse_temperature),
                                     {"offsets", offsets},
                                     {"usual_misfits", usual_misfits},
                                     {"familiarities", familiarities},
                                     {"value_range", value_range},
                                     {"label_noise", label_noise},
                                     {"field_samples", field_samples},
                                     {"one_shot_radius", one_shot_radius}}) {
    if (values.size() > 0) {
      state.put(name, Mat(values));
    }
  }
  if (standards.size() > 0) {
    state.put("novelty_standards", standards);
  }
  return state;
}

void Calibration::learn_known(const Mat& measures, float class_size) {
  standards = novelty_standards(measures);
  usual_misfits = {};
  // A held-out sample lacks one of its k classmates. If each is one chance to be recognised, a
  // share r of new samples falls below what r^((k - 1) / k) of the held-out ones do. Other classes'
  // samples help too, by about as much as a few classmates.
  constexpr float from_others = 2;
  const float exponent = 1 - 1 / (class_size + from_others);
  Row sorted = familiarity_of(measures, standards);
  std::sort(sorted.begin(), sorted.end());
  const auto gaps = static_cast<float>(sorted.size() + 1);
  familiarities.resize(sorted.size());
  for (Index i = 0; i < sorted.size(); ++i) {
    const float rank = gaps * std::pow(static_cast<float>(i + 1) / gaps, exponent);
    const Index below = std::clamp<Index>(static_cast<Index>(rank), 1, sorted.size());
    familiarities[i] = std::lerp(sorted[below - 1], sorted[std::min(below, sorted.size() - 1)],
                                 std::max(rank - static_cast<float>(below), 0.0F));
  }
}

void Calibration::balance(const Mat& scores, const Indices& truth, const Row& sizes) {
  // Held-out rows are repeated until each class has about as many.
  constexpr float most_repeats = 300; // bounds the memory
  const Row tested = Classes{truth, sizes.size()}.sizes();
  Indices rows;
  for (Index i = 0; i < scores.rows(); ++i) {
    rows.insert(rows.end(),
                std::lround(std::min(tested.maxCoeff() / tested[truth[i]], most_repeats)), i);
  }
  const Mat even = take_rows(scores, rows);
  const Indices answers = take(truth, rows);

  // Bayes' rule gives the offsets' form. A method's own lean to large classes is fitted, near that.
  constexpr float stiffness_per_row = 0.02F;
  constexpr float least_size = 1e-9F;
  const Row bayes = -(sizes / sizes.maxCoeff()).array().max(least_size).log();
  const Row fitted = fit_softmax({even, bayes.replicate(even.rows(), 1)}, answers,
                                 Row{{fit_inverse_temperature(scores, truth), 1}},
                                 stiffness_per_row * static_cast<float>(even.rows()));
  offsets = bayes * fitted[1] / fitted[0];
  inverse_temperature.setConstant(1, calibrated_inverse_temperature(with_offsets(even), answers));
}

void Calibration::keep_field_part(const Calibration& earlier) {
  if (earlier.is_from_field()) {
    if (offsets.size() > 0) { // they are in units of the temperature
      offsets *= inverse_temperature[0] / earlier.inverse_temperature[0];
    }
    inverse_temperature = earlier.inverse_temperature;
    standards = earlier.standards;
    usual_misfits = earlier.usual_misfits;
    familiarities = earlier.familiarities;
    label_noise = earlier.label_noise;
    field_samples = earlier.field_samples;
    one_shot_radius = {};
  }
}

Mat Calibration::with_offsets(Mat scores) const {
  if (offsets.size() > 0) {
    scores.rowwise() += offsets;
  }
  return scores;
}

Mat Calibration::probabilities(const Mat& scores, const Row& familiarity, const Row& trusts) const {
  // A wrong label is any of the others. Short of chance, that leaves the classes in order.
  constexpr float most_noise = 0.9F;
  const auto classes = static_cast<float>(scores.cols());
  const float noise =
      std::min(label_noise.sum() * classes / std::max(classes - 1, 1.0F), most_noise);
  Eigen::ArrayXf trust = (1 - noise) * trusts.transpose();
  if (familiarities.size() > 0 && (standards.size() > 0 || usual_misfits[1] < 1e30F)) {
    // format 1 knew no usual residual
    constexpr double rare = 0.02; // the share of known samples that lose some trust too
    constexpr float epsilon = 1e-20F;
    const float far = conformal_threshold(familiarities, rare) + epsilon;
    constexpr float unrelated = 0.05F; // of that familiarity: below it, the last trust goes too
    const Eigen::ArrayXf share = familiarity.transpose().array() / far;
    trust *= ((1 + share) / 2).min(share / unrelated).min(1.0F);
  }
  constexpr float least_trust = 1e-4F; // even among even odds, the answer must come first
  trust = trust.max(least_trust);
  const Mat shares = softmax(with_offsets(scores), inverse_temperature[0]);
  return (shares.array().colwise() * trust).colwise() + (1 - trust) / classes;
}

} // namespace vicinal
