#include "tasks/regress/validation.hpp"

#include "base/parallel.hpp"
#include "pipeline/selection/folds.hpp"
#include "tasks/regress/references.hpp"
#include "tasks/task.hpp"

#include <numbers>

namespace vicinal {
namespace {

/// A slip is at least this share of the values' deviation.
constexpr float least_slip = 0.5F;

/// The number of deviations within which that share of Student's distribution lies.
double student_reach(double coverage, double freedom) {
  double normal = 0;
  for (int halving = 0; halving < 40; ++halving) {
    const double step = std::ldexp(4, -halving);
    normal += std::erf((normal + step) / std::numbers::sqrt2) < coverage ? step : 0;
  }
  const double square = normal * normal; // the Cornish-Fisher expansion
  return normal * (1 + (square + 1) / (4 * freedom) +
                   ((5 * square + 16) * square + 3) / (96 * freedom * freedom));
}

/// The likeliest g if the `misses` are normal with deviations in proportion to 1 + g · level. It is
/// 0 unless that is clearly likelier.
float growth_of(const Row& misses, const Row& levels, Index specimens) {
  constexpr float clear_gain = 2; // as a likelihood ratio test at 5 % asks
  constexpr float epsilon = 1e-30F;
  const auto loss = [&](float growth) {
    const Eigen::ArrayXf scales = 1 + growth * levels.transpose().array();
    return static_cast<float>(specimens) *
           (scales.log().mean() +
            std::log((misses.transpose().array() / scales).square().mean() + epsilon) / 2);
  };
  float best = 0;
  float least = loss(0) - clear_gain;
  for (const float times_mean : {0.5F, 1.0F, 2.0F, 4.0F, 8.0F, 16.0F}) {
    if (const float growth = times_mean / (levels.mean() + epsilon); loss(growth) < least) {
      least = loss(growth);
      best = growth;
    }
  }
  return best;
}

} // namespace

Validation::Validation(Mat given, const Classes& classes)
    : values(std::move(given)), means_(values.cols()), scales_(values.cols()) {
  for (Index t = 0; t < values.cols(); ++t) {
    const Indices rows = known_rows(values, t);
    if (rows.empty()) {
      malformed();
    }
    const RowD known = values(rows, t).cast<double>();
    means_[t] = static_cast<float>(known.mean());
    scales_[t] =
        std::max(static_cast<float>(std::sqrt((known.array() - means_[t]).square().mean())),
                 std::numeric_limits<float>::min());
    specimens_.push_back(std::ssize(classes.subset(rows).group_members()));
  }
}

Validation::Validation(Mat given, const Classes& classes, const State& arrays)
    : Validation(std::move(given), classes) {
  const Mat& both = arrays.get("left_out", 2 * values.cols(), values.rows());
  left_out_ = {both.topRows(values.cols()).transpose(), both.bottomRows(values.cols()).transpose()};
  if (arrays.has("left_out_familiarities")) {
    left_out_.familiarity = arrays.get("left_out_familiarities", 1, values.rows());
  }
  growths_ = arrays.get("growths", 1, values.cols());
  optimism_ = arrays.get("optimism", 1, 1)(0, 0);
  if (left_out_.variances.minCoeff() <= 0 || growths_.minCoeff() < 0 || optimism_ < 1) {
    malformed();
  }
  measure();
}

State Validation::state() const {
  State state;
  state.put("left_out", Mat(hstack(left_out_.values, left_out_.variances).transpose()));
  if (left_out_.familiarity.size() > 0) {
    state.put("left_out_familiarities", Mat(left_out_.familiarity));
  }
  state.put("growths", Mat(growths_));
  state.put("optimism", Mat{{optimism_}});
  return state;
}

void Validation::learn(Found found, const Learned& learned, const Classes& classes, int seed) {
  // Among more specimens the choices hardly flatter, and more rows would take long.
  constexpr Index most_specimens = 100;
  constexpr Index most_rows = 400;
  constexpr Index longest_log = 10'000;
  constexpr Index fold_count = 10;
  constexpr float flattery = 5; // in specimens
  left_out_ = std::move(found);
  const Index specimens = std::ranges::min(specimens_);
  const bool is_small = specimens > 2 && specimens <= most_specimens && values.rows() <= most_rows;
  // A few long stretches of a log flatter the choices as much as a few samples do.
  const bool is_nested =
      is_small || (specimens > 2 && specimens <= fold_count && values.rows() <= longest_log);
  optimism_ = is_small ? 1 : 1 + flattery / static_cast<float>(specimens);
  Random random(seed + 1ULL); // not the method's own folds
  const auto folds = stratified_folds(classes, all_indices(values.rows()), fold_count, random);
  parallel_for(is_nested ? std::ssize(folds) : 0, [&](Index f) {
    Mat targets = as_targets(values);
    for (Index t = 0; t < targets.cols(); ++t) {
      if (!targets(folds[f].train, t).array().isNaN().all()) {
        targets(folds[f].test, t).setConstant(NAN);
      }
    }
    left_out_.values(folds[f].test, Eigen::all) =
        take_rows(learned.choose_again(targets), folds[f].test);
  });
  growths_.setZero(values.cols());
  for (Index t = 0; t < values.cols(); ++t) {
    const Row levels =
        (means_[t] + scales_[t] * left_out_.values(known_rows(values, t), t).array()).abs();
    growths_[t] = growth_of(misses(t), levels, specimens_[t]);
  }
  measure();
}

void Validation::measure() {
  factors_.resize(values.cols());
  for (Index t = 0; t < values.cols(); ++t) {
    factors_[t] = std::sqrt(misses(t).cwiseAbs2().mean());
  }
}

Mat Validation::as_targets(const Mat& own) const {
  return (own.rowwise() - means_).array().rowwise() / scales_.array();
}

Found Validation::in_units(Found found) const {
  found.values = (found.values * scales_.asDiagonal()).rowwise() + means_;
  const Mat levels = (found.values.cwiseAbs() * growths_.asDiagonal()).array() + 1;
  found.variances = (found.variances.cwiseSqrt().cwiseProduct(levels) *
                     (optimism_ * factors_.cwiseProduct(scales_)).asDiagonal())
                        .cwiseMin(std::numeric_limits<float>::max());
  return found;
}

Row Validation::misses(Index t) const {
  const Indices rows = known_rows(values, t);
  const Eigen::ArrayXf found = left_out_.values(rows, t);
  return errors(t).transpose().array() / left_out_.variances(rows, t).array().sqrt() /
         (1 + growths_[t] * (means_[t] + scales_[t] * found).abs());
}

Row Validation::errors(Index t) const {
  return (left_out_.values - as_targets(values))(known_rows(values, t), t).cwiseAbs();
}

double Validation::error(Index t) const {
  return scales_[t] * std::sqrt(errors(t).cwiseAbs2().mean());
}

double Validation::reach(Index t, double coverage, Index field) const {
  const Index freedom = field > 0 ? std::min(specimens_[t], field + 1) : specimens_[t];
  return std::max<double>(
      student_reach(coverage, static_cast<double>(freedom)),
      factors_[t] > 0 ? quantile(misses(t), static_cast<float>(coverage)) / factors_[t] : 0);
}

Indices Validation::suspects(Index t, const Classes& classes) const {
  constexpr float times_median = 4.5F; // three deviations
  constexpr float least_share = 0.15F; // of all the squared errors
  const Indices rows = known_rows(values, t);
  const Row errors = this->errors(t);
  const float limit = std::max(times_median * quantile(errors, 0.5F), least_slip);
  // Several slips hide each other's errors, but not how far they lie from the other values.
  constexpr float far_out = 7; // times the upper quartile of their distances from the median
  const Row known = values(rows, t);
  const Row distances = (known.array() - quantile(known, 0.5F)).abs();
  const float usual = quantile(distances, 0.75F);
  Indices found;
  for (Index k = 0; k < distances.size(); ++k) {
    found.insert(found.end(), usual > 0 && distances[k] > far_out * usual ? 1 : 0, rows[k]);
  }
  if (!found.empty()) {
    return found;
  }
  for (Indices group : classes.subset(rows).group_members()) {
    std::erase_if(group, [&](Index k) { return errors[k] < limit; });
    if (errors(group).squaredNorm() > least_share * errors.squaredNorm()) {
      std::ranges::copy(take(rows, group), std::back_inserter(found));
    }
  }
  return found;
}

Validation::Refutation Validation::refutation_of(Index row, Index t, float value) const {
  constexpr double telling = 0.7;
  constexpr float far = 8; // deviations
  const Row known = values(known_rows(values, t), t);
  const float low = known.minCoeff();
  const float middle = quantile(known, 0.5F);
  const float high = known.maxCoeff();
  const Found all = left_out();
  const float found = all.values(row, t);
  const auto rmse = static_cast<float>(error(t));
  const float miss = std::abs(found - value) / std::max(all.variances(row, t), rmse);
  // A decimal that slips down leaves a value near the others' range, but not by their ratios.
  const bool has_dropped = value > 0 && low > 0 && low / value > std::max(high / low, 3.0F);
  // Where most values are one, such as 0, any other would seem far out.
  if (middle == low || middle == high || !(miss > (has_dropped ? far / 2 : far)) ||
      std::abs(found - value) < least_slip * scales_[t]) {
    return Refutation::none;
  }
  const float past = std::max(value - high, low - value) / (high - low);
  const float undone = value / std::pow(10.0F, std::round(std::log10(std::abs(value / found))));
  // Where the samples tell little of their values, a far one may just be the tail of skewed ones.
  const bool is_telling = r2(t) > telling;
  const bool is_even = high - middle < 3 * (middle - low);
  if (std::abs(undone - found) < std::min(3 * rmse, std::abs(found) / 2) &&
      (has_dropped || (is_telling ? past > 0.5F : is_even && past > 1.5F))) {
    return Refutation::slipped;
  }
  constexpr float ranges_past = 5;
  constexpr float far_for_little = 20;
  return miss < (is_telling ? far : far_for_little) ? Refutation::none
         : past > ranges_past && is_even            ? Refutation::impossible
                                                    : Refutation::refuted;
}

} // namespace vicinal
