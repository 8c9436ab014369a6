// A regressor's answers, and its part of the model file.
#include "tasks/regress/regressor.hpp"

#include "base/fail.hpp"
#include "base/number.hpp"
#include "pipeline/selection/conformal.hpp"
#include "tasks/regress/gaps.hpp"
#include "tasks/regress/references.hpp"

namespace vicinal {

Mat Regressor::numbers_in(const TrainingSet& data) const {
  if (data.labels.empty()) {
    fail(method->name, " needs a number for each sample, and the data has none; see ",
         Hint{"target"});
  }
  return reference_values(data, references_.size() > 0 ? references_.cols()
                                                       : std::max(count_targets(data.labels),
                                                                  std::ssize(schema.targets)));
}

Labels Regressor::target_names() const {
  Labels names = references_.cols() > 1 ? schema.targets : Labels{schema.target};
  names.resize(references_.cols());
  for (Index t = 0; t < references_.cols(); ++t) {
    names[t] = !names[t].empty() ? names[t] : names.size() > 1 ? concat("value", t + 1) : "value";
  }
  return names;
}

std::vector<Target> Regressor::targets() const {
  std::vector<Target> all;
  for (Index t = 0; const std::string& name : target_names()) {
    const auto values = validation_.values.col(t);
    all.push_back({name, values.minCoeff<Eigen::PropagateNumbers>(),
                   values.maxCoeff<Eigen::PropagateNumbers>(), validation_.error(t++)});
  }
  return all;
}

std::vector<Suspect> Regressor::suspects(const Prepared& data) const {
  constexpr float even_odds = 4.5F; // times the median miss, which is three deviations
  constexpr float epsilon = 1e-30F;
  constexpr float surest = 1e6F;
  const Found found = validation_.left_out();
  Mat misses = (found.values - references_).array().abs() / (found.variances.array() + epsilon);
  for (Index t = 0; t < misses.cols(); ++t) {
    misses.col(t) /= even_odds * quantile(misses(known_rows(references_, t), t), 0.5F) +
                     std::numeric_limits<float>::epsilon();
  }
  std::vector<Suspect> all;
  for (Index i = 0; i < misses.rows(); ++i) {
    const float odds =
        std::pow(std::min(misses.row(i).maxCoeff<Eigen::PropagateNumbers>(), surest), 2.0F);
    all.push_back({data.rows[i], label_of(found.values.row(i)), odds / (1 + odds), 0});
  }
  return all;
}

Findings Regressor::find(const Mat& batch, Need /*need*/) const {
  const Mat samples = kind->conformed(batch).value_or(batch);
  Found found = samples.hasNaN() ? answer_with_gaps(fusion_, kept(), samples) : fusion_(samples);
  for (const Index i : blank_rows(samples)) {
    found.variances.row(i) =
        found.variances.row(i).cwiseMax(1); // it says no more than the mean does
    found.familiarity.segment(i, found.familiarity.size() > 0 ? 1 : 0).setZero();
  }
  const auto [values, deviations, familiarity] = validation_.in_units(found);
  Findings all{.scores = values, .familiarity = familiarity};
  for (Index t = 0; t < values.cols(); ++t) {
    all.figures.emplace_back("value", values.col(t));
    all.figures.emplace_back("deviation", deviations.col(t));
  }
  all.figures.emplace_back("overshoot", overshoots(samples));
  return all;
}

Row Regressor::overshoots(const Mat& samples) const {
  if (kind->drawing != Kind::Drawing::bars || !support.has_classes()) {
    return Row::Zero(samples.rows());
  }
  const Row low = kept().samples.colwise().minCoeff();
  const Row high = kept().samples.colwise().maxCoeff();
  const Mat past =
      (samples.rowwise() - high).cwiseMax((-samples).rowwise() + low).array().rowwise() /
      ((high - low).array() + std::numeric_limits<float>::min());
  return past.array().isNaN().select(0, past).rowwise().maxCoeff();
}

Mat Regressor::repaired(const Mat& batch) const {
  return corrects() ? fusion_.repaired(batch, kind->conformed(batch).value_or(batch))
                    : Task::repaired(batch);
}

float Regressor::far_limit() const {
  constexpr double rare = 0.02;
  constexpr float far_below = 0.3F;
  return familiarities_.size() > 0 ? far_below * conformal_threshold(familiarities_, rare) : 0;
}

std::vector<Estimate> Regressor::estimates(const Answers& answers, double coverage) const {
  if (!(coverage > 0 && coverage < 1)) {
    fail<OptionError>(Hint{"coverage", concat(coverage)},
                      " is not allowed: give a share between 0 and 1, as in 0.9");
  }
  constexpr float most_overshoot = 0.4F; // a new sample often lies a little past a few others
  const Index count = answers.familiarity.size();
  const std::vector<Target> ranges = targets();
  Eigen::Array<bool, 1, Eigen::Dynamic> is_outside =
      answers.familiarity.array() < far_limit() ||
      answers.figures[2 * ranges.size()].second.array() > most_overshoot;
  for (std::size_t t = 0; const Target& range : ranges) {
    const Row& values = answers.figures[2 * t++].second;
    is_outside = is_outside || values.array() < range.least || values.array() > range.greatest;
  }
  std::vector<Estimate> all(count * ranges.size());
  for (Index t = 0; t < std::ssize(ranges); ++t) {
    const auto reach = static_cast<float>(validation_.reach(t, coverage, field_.rows()));
    for (Index i = 0; i < count; ++i) {
      const float value = answers.figures[2 * t].second[i];
      const float deviation = answers.figures[2 * t + 1].second[i];
      all[i * ranges.size() + t] = {value,
                                    value - reach * deviation,
                                    value + reach * deviation,
                                    deviation,
                                    answers.familiarity[i],
                                    answers.unknown[i],
                                    is_outside[i] || answers.unknown[i]};
    }
  }
  return all;
}

std::vector<AnswerColumn> Regressor::columns(const Answers& answers,
                                             const Question& question) const {
  constexpr int all_digits = -7;
  const std::vector<Estimate> found = estimates(answers, question.coverage.value_or(0.9));
  const Labels names = target_names();
  std::vector<AnswerColumn> all;
  AnswerColumn outside{"outside", Labels(answers.unknown.size())};
  for (std::size_t t = 0; t < names.size(); ++t) {
    Mat numbers(3, answers.familiarity.size());
    for (Index i = 0; i < numbers.cols(); ++i) {
      const Estimate& one = found[i * names.size() + t];
      numbers.col(i) = Eigen::Vector3f(one.value, one.low, one.high) * (one.unknown ? NAN : 1);
      outside.cells[i] = one.outside ? "yes" : "no";
    }
    const std::string prefix = names.size() > 1 ? names[t] + "_" : "";
    all.push_back(
        AnswerColumn::of(names.size() > 1 ? names[t] : "value", numbers.row(0), all_digits));
    std::ranges::replace(all.back().cells, "", answers.unknown_label);
    all.push_back(AnswerColumn::of(prefix + "low", numbers.row(1), all_digits));
    all.push_back(AnswerColumn::of(prefix + "high", numbers.row(2), all_digits));
  }
  if (question.reject) {
    all.push_back(AnswerColumn::of("familiarity", answers.familiarity));
  }
  all.push_back(outside);
  return all;
}

std::string Regressor::summary() const {
  std::string text;
  for (Index t = 0; const Target& target : targets()) {
    text += concat(t > 0 ? "\n" : "", "cross-validated error",
                   references_.cols() > 1 ? " of " + target.name : "", ": RMSE ",
                   with_digits(target.error, -4), ", R² ", with_digits(validation_.r2(t), 3));
    if (field_.rows() > 0) {
      const Row deviations = find(field_, Need::scores).figures[2 * t + 1].second;
      text += concat("; where it was calibrated, expect an RMSE of about ",
                     with_digits(quantile(deviations, 0.5F), -2));
    }
    ++t;
  }
  return text;
}

const Row& Regressor::known_familiarities() const {
  if (familiarities_.size() == 0) {
    fail("this model of ", method->name,
         " is from a release that could not reject; train it again");
  }
  return familiarities_;
}

std::optional<Message> Regressor::mismatch(const MatRef& /*queries*/, const Row& familiarity,
                                           std::optional<double> reject) const {
  const Index outside = reject ? 0 : std::ssize(guessed(familiarity));
  if (2 * outside <= (!familiarity.array().isNaN()).count()) {
    return {};
  }
  return Message(
      "most of these samples lie far outside the calibration, so their values are guesses; "
      "if they are from another instrument, calibrate the model on a few of known value");
}

Indices Regressor::guessed(const Row& familiarity) const {
  const float limit = far_limit() / 3;
  Indices rows = all_indices(familiarity.size());
  std::erase_if(rows, [&](Index i) { return !(familiarity[i] < limit); });
  return rows;
}

std::optional<Message> Regressor::remark(const Answers& answers, const Question& question) const {
  Labels names;
  std::ranges::transform(guessed(answers.familiarity), std::back_inserter(names), question.name_of);
  if (names.empty() || question.reject) {
    return {};
  }
  return Message(names.size(), names.size() > 1 ? " samples lie" : " sample lies",
                 " far outside the calibration, so check the answers for ", listed(names, 5));
}

Member Regressor::member_of(const View& view, const State& state, Index targets) const {
  return ridge_member(view, state, Hypothesis::of(kept().samples.topRows(1), kind->embedding),
                      targets);
}

void Regressor::write(Json& /*description*/, State& arrays) const {
  arrays.add(fusion_.state());
  arrays.add(validation_.state());
  arrays.put("numbers", without_nan(references_.transpose()));
  arrays.put("learned_numbers", without_nan(validation_.values.transpose()));
  if (familiarities_.size() > 0) {
    arrays.put("familiarities", Mat(familiarities_));
  }
  if (field_.rows() > 0) {
    arrays.put("field_samples", hstack(field_, without_nan(field_references_)));
  }
}

void Regressor::read(const Json& /*description*/, const State& arrays) {
  const Examples examples = kept();
  references_ = with_nan(arrays.get("numbers", State::some, examples.samples.rows()).transpose());
  const Index count = references_.cols();
  validation_ = {with_nan(arrays.get("learned_numbers", count, references_.rows()).transpose()),
                 examples.classes, arrays};
  if (arrays.has("familiarities")) {
    familiarities_ = arrays.get("familiarities", 1, State::some);
  }
  if (arrays.has("field_samples")) {
    const Mat& both = arrays.get("field_samples", State::some, kind->working_features() + count);
    field_ = both.leftCols(both.cols() - count);
    field_references_ = with_nan(both.rightCols(count));
  }
  if (classes != Labels{"value"} ||
      (references_.array().isNaN() && !validation_.values.array().isNaN()).any()) {
    malformed();
  }
  fusion_ = {unmoved(validation_), arrays, count, views(),
             [&](const View& view, const State& own) { return member_of(view, own, count); }};
}

} // namespace vicinal
