#include "pipeline/selection/calibration.hpp"

#include "pipeline/selection/softmax.hpp"

namespace vicinal {
namespace {

/// Residuals crowd towards 1, where nothing is explained, so that end is stretched.
Row stretched(const Row& residuals) {
  constexpr float pole = 1.05F; // the nearer to 1, the more it stretches
  constexpr float slope = 20;   // 1 / (pole - 1): past 1, the curve goes on along its tangent
  return slope * (residuals.array() - 1).max(0.0F) - (pole - residuals.array().min(1.0F)).log();
}

} // namespace

Calibration Calibration::extract(State& state, Index classes) {
  const auto take_out = [&](const char* name, Index size) {
    Row values = state.has(name) ? Row(state.get(name, 1, size)) : Row();
    state = state.without({name});
    return values;
  };
  Calibration calibration;
  calibration.inverse_temperature = take_out("sharpness", 1);
  calibration.offsets = take_out("offsets", classes);
  calibration.usual_residuals = take_out("usual_misfits", 2);
  calibration.familiarities = take_out("familiarities", State::some);
  calibration.value_range = take_out("value_range", 2);
  calibration.label_noise = take_out("label_noise", 1).cwiseMax(0).cwiseMin(1);
  calibration.field_samples = take_out("field_samples", 1);
  calibration.untested_reach = take_out("untested_reach", 1);
  calibration.shortcut = take_out("shortcut", 3);
  return calibration;
}

State Calibration::state() const {
  State state;
  for (const auto& [name, values] : {std::pair("sharpness", inverse_temperature),
                                     {"offsets", offsets},
                                     {"usual_misfits", usual_residuals},
                                     {"familiarities", familiarities},
                                     {"value_range", value_range},
                                     {"label_noise", label_noise},
                                     {"field_samples", field_samples},
                                     {"untested_reach", untested_reach},
                                     {"shortcut", shortcut}}) {
    if (values.size() > 0) {
      state.put(name, Mat(values));
    }
  }
  return state;
}

void Calibration::learn_known(const Prediction& held_out, float class_size) {
  const Row values = stretched(held_out.residual);
  const float middle = quantile(values, 0.5F);
  // A few samples may agree by chance.
  constexpr float least_share = 0.05F;
  constexpr float least_median = 0.01F;
  constexpr float nearly_all = 0.95F;
  const float least_spread = (middle - stretched(Row::Zero(1))[0] + least_median) * least_share;
  const float spread = std::max(quantile(values, nearly_all) - middle, least_spread);
  usual_residuals = Row{{middle, spread}};

  // A held-out sample lacks one of its k classmates. If each is one chance to be recognised, a
  // share r of new samples falls below what r^((k - 1) / k) of the held-out ones do. That is too
  // bold for k under 4.
  constexpr float least_exponent = 0.7F;
  constexpr float rounding = 0.01F; // so that a whole rank is not cut down to the one below
  const float exponent = std::max(1 - 1 / class_size, least_exponent);
  Row sorted = familiarity(held_out);
  std::sort(sorted.begin(), sorted.end());
  const auto gaps = static_cast<float>(sorted.size() + 1);
  familiarities.resize(sorted.size());
  for (Index i = 0; i < sorted.size(); ++i) {
    const float rank = gaps * std::pow(static_cast<float>(i + 1) / gaps, exponent) + rounding;
    familiarities[i] = sorted[std::clamp<Index>(static_cast<Index>(rank), 1, sorted.size()) - 1];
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
    usual_residuals = earlier.usual_residuals;
    familiarities = earlier.familiarities;
    label_noise = earlier.label_noise;
    field_samples = earlier.field_samples;
    untested_reach = {};
  }
}

Mat Calibration::with_offsets(Mat scores) const {
  if (offsets.size() > 0) {
    scores.rowwise() += offsets;
  }
  return scores;
}

Mat Calibration::probabilities(const Prediction& prediction, const Row& trusts) const {
  // A wrong label is any of the others. Short of chance, that leaves the classes in order.
  constexpr float most_noise = 0.9F;
  const auto classes = static_cast<float>(prediction.scores.cols());
  const float noise =
      std::min(label_noise.sum() * classes / std::max(classes - 1, 1.0F), most_noise);
  Eigen::ArrayXf trust = (1 - noise) * trusts.transpose();
  if (familiarities.size() > 0 && usual_residuals.size() > 0) {
    constexpr double rare = 0.02; // the share of known samples that lose some trust too
    constexpr float guard = 1e-20F;
    const float far = conformal_threshold(familiarities, rare) + guard;
    constexpr float unrelated = 0.05F; // of that familiarity: below it, the last trust goes too
    const Eigen::ArrayXf share = familiarity(prediction).transpose().array() / far;
    trust *= ((1 + share) / 2).min(share / unrelated).min(1.0F);
  }
  constexpr float least_trust = 1e-4F; // even among even odds, the answer must come first
  trust = trust.max(least_trust);
  const Mat shares = softmax(with_offsets(prediction.scores), inverse_temperature[0]);
  return (shares.array().colwise() * trust).colwise() + (1 - trust) / classes;
}

Row Calibration::familiarity(const Prediction& prediction) const {
  if (usual_residuals.size() == 0) {
    return prediction.familiarity;
  }
  const Row spreads =
      (stretched(prediction.residual).array() - usual_residuals[0]) / usual_residuals[1];
  constexpr float steepness = 3;      // one spread past the 95th percentile leaves a quarter
  constexpr float most_excess = 1e6F; // its square stays finite
  const Row excess = (spreads.array() - 1).max(0.0F).min(most_excess);
  return prediction.familiarity.array() / (1 + steepness * excess.array().square());
}

} // namespace vicinal
