#include "tasks/regress/regressor.hpp"

#include "base/fail.hpp"
#include "base/number.hpp"

#include <numbers>

namespace vicinal {
namespace {

constexpr Index fewest_numbers = 3; // one to leave out, and two for a line

/// The number of deviations within which that share of a normal distribution lies.
double normal_reach(double coverage) {
  double reach = 0;
  for (int halving = 0; halving < 40; ++halving) {
    const double step = std::ldexp(4, -halving);
    reach += std::erf((reach + step) / std::numbers::sqrt2) < coverage ? step : 0;
  }
  return reach;
}

Row in_order(Row values) {
  std::ranges::sort(values);
  return values;
}

} // namespace

Row Regressor::numbers_in(const TrainingSet& data) const {
  constexpr double largest = 1e30; // sums of such still fit in 32 bits
  if (data.labels.empty()) {
    fail(method->name, " needs a number for each sample, and the data has none; see ",
         Hint{"target"});
  }
  RowD numbers(data.labels.size());
  for (Index i = 0; const std::string& label : data.labels) {
    const double number =
        read_real(std::string_view(label).substr(label.starts_with('+') ? 1 : 0)).value_or(NAN);
    if (!(std::abs(number) < largest)) {
      fail("row ", i + 1, std::ssize(data.names) > i ? " (" + data.names[i] + ")" : "",
           label.empty() ? " has no value to learn"
                         : " has the value '" + label.substr(0, 40) + "', which is no number",
           "; give it one, or leave the row out");
    }
    numbers[i++] = number;
  }
  constexpr double negligible = 0.002; // of their deviation
  const double deviation = std::sqrt((numbers.array() - numbers.mean()).square().mean());
  if (numbers.size() >= fewest_numbers && numbers.minCoeff() < numbers.maxCoeff() &&
      numbers.cwiseAbs().maxCoeff() * std::numeric_limits<float>::epsilon() >
          negligible * deviation) {
    fail("the values to learn differ by less than 32-bit numbers can show; take off their common "
         "offset");
  }
  return numbers.cast<float>();
}

std::vector<Target> Regressor::targets() const {
  return {
      {schema.target.empty() ? "value" : schema.target, numbers_.minCoeff(), numbers_.maxCoeff()}};
}

float Regressor::mean() const { return static_cast<float>(numbers_.cast<double>().mean()); }

float Regressor::scale() const {
  const double deviation = std::sqrt((numbers_.cast<double>().array() - mean()).square().mean());
  return std::max(static_cast<float>(deviation), std::numeric_limits<float>::min());
}

Row Regressor::as_targets(const Row& numbers) const { return (numbers.array() - mean()) / scale(); }

Row Regressor::misses() const {
  return (left_out_.values - as_targets(numbers_)).array().abs() /
         left_out_.variances.array().sqrt();
}

double Regressor::validation_error() const {
  return scale() * std::sqrt((left_out_.values - as_targets(numbers_)).cwiseAbs2().mean());
}

float Regressor::field_variance(float usual, const Row& errors) {
  constexpr float as_samples = 2; // what the usual one counts for
  const auto count = static_cast<float>(errors.size());
  const float scatter = (errors.array() - errors.mean()).square().sum();
  return (as_samples * usual + scatter) / (as_samples + count - 1) * (1 + 1 / count);
}

void Regressor::fit(const Prepared& data, const Choices& choices) {
  const Examples examples = data.examples();
  settings = resolved(choices, stats_of(examples, all_indices(examples.samples.rows())));
  note_unheeded(choices, {"class_weight", "power", "tune", "skip"});
  numbers_ = data.numbers(data.rows);
  refit(examples);
}

void Regressor::refit(const Examples& examples) {
  const Index count = examples.samples.rows();
  if (count < fewest_numbers) {
    fail(method->name, " needs at least ", fewest_numbers, " samples, and has ", count,
         count == 1 ? " sample" : " samples");
  }
  if (examples.classes.group_members().size() < 2) {
    fail("the samples are all copies of one, or of one group, so none can be held out; add others");
  }
  support = SupportSet::of(*kind, examples, all_indices(count), support.state);
  left_out_ = learn(as_targets(numbers_));
  familiarities_ = in_order(left_out_.familiarity);
  report.given = count;
  report.validation_accuracy = 1 - std::pow(validation_error() / scale(), 2);
  if (constexpr double next_to_nothing = 0.1; *report.validation_accuracy < next_to_nothing) {
    note(Note::Type::warning, "on held-out samples the model is hardly better than their mean; "
                              "check the numbers, and whether the samples show them");
  }
  adapt_to_field();
}

void Regressor::adapt_to_field() {
  constexpr Index enough_for_threshold = 10;
  if (field_.rows() > 0) {
    const Found found =
        adapt(field_.leftCols(field_.cols() - 1), as_targets(field_.rightCols(1).transpose()));
    familiarities_ =
        in_order((field_.rows() < enough_for_threshold ? left_out_ : found).familiarity);
  }
}

void Regressor::calibrate(const Prepared& data) {
  const Row numbers = data.numbers(data.rows);
  field_ = hstack(Mat(data.examples().samples), Mat(numbers.transpose()));
  adapt_to_field();
  note(Note::Type::decision, "the model now suits the instrument of these ", field_.rows(),
       " samples, and no longer its own");
}

void Regressor::enroll(const Prepared& data) {
  if (data.rows.empty()) {
    return;
  }
  const Examples before = kept();
  const Examples added = data.examples();
  Prepared all{.own = vstack(Mat(before.samples), Mat(added.samples)),
               .classes = before.classes,
               .names = before.names};
  for (Index i = 0; i < added.samples.rows(); ++i) {
    all.names.push_back(added.name_of(i));
    all.classes.of.push_back(0);
    all.classes.groups.push_back(before.samples.rows() + added.classes.group_of(i));
  }
  group_duplicates(*this, *all.own, all.classes);
  numbers_ = hstack(Mat(numbers_), Mat(data.numbers(data.rows)));
  refit(all.examples());
}

std::vector<Suspect> Regressor::suspects(const Prepared& data) const {
  constexpr float even_odds = 4.5F; // times the median miss, which is three deviations
  const Row all = misses();
  const float limit = even_odds * quantile(all, 0.5F) + std::numeric_limits<float>::epsilon();
  std::vector<Suspect> found;
  for (Index i = 0; const Index row : data.rows) {
    const float odds = std::pow(all[i] / limit, 2.0F);
    found.push_back({row, concat(mean() + scale() * left_out_.values[i++]), odds / (1 + odds), 0});
  }
  return found;
}

Findings Regressor::find(const Mat& batch, Need /*need*/) const {
  const Mat samples = kind->conformed(batch).value_or(batch);
  auto [targets, variances, familiarity] = found_in(samples);
  for (const Index i : blank_rows(samples)) {
    variances[i] = std::max(variances[i], 1.0F); // it says no more than the mean does
    if (familiarity.size() > 0) {
      familiarity[i] = 0;
    }
  }
  const Row values = mean() + scale() * targets.array();
  return {.scores = values.transpose(),
          .familiarity = familiarity,
          .figures = {{"value", values}, {"deviation", scale() * variances.cwiseSqrt()}}};
}

std::vector<Estimate> Regressor::estimates(const Answers& answers, double coverage) const {
  if (!(coverage > 0 && coverage < 1)) {
    fail<OptionError>(Hint{"coverage", concat(coverage)},
                      " is not allowed: give a share between 0 and 1, as in 0.9");
  }
  // The same few samples chose the model and show its errors, so those are too small.
  constexpr double optimism = 5; // in samples
  const Row own = misses();
  const auto count = static_cast<double>(own.size());
  const double normal = normal_reach(coverage);
  const double as_student = 1 + (normal * normal + 1) / (4 * count);
  const double root_mean = std::sqrt(own.cwiseAbs2().mean());
  const double reach =
      (1 + optimism / count) * std::max<double>(root_mean * normal * as_student,
                                                quantile(own, static_cast<float>(coverage)));
  std::vector<Estimate> all;
  for (Index i = 0; const float value : answers.figures[0].second) {
    const double deviation = answers.figures[1].second[i];
    const auto half = static_cast<float>(reach * deviation);
    all.push_back({value, value - half, value + half,
                   static_cast<float>((1 + optimism / count) * root_mean * deviation),
                   answers.familiarity[i], answers.unknown[i]});
    ++i;
  }
  return all;
}

std::vector<AnswerColumn> Regressor::columns(const Answers& answers,
                                             const Question& question) const {
  constexpr int all_digits = -7;
  Mat numbers(3, answers.familiarity.size());
  for (Index i = 0; const Estimate& one : estimates(answers, question.coverage.value_or(0.9))) {
    numbers.col(i++) = Eigen::Vector3f(one.value, one.low, one.high) * (one.unknown ? NAN : 1);
  }
  std::vector all{AnswerColumn::of("value", numbers.row(0), all_digits),
                  AnswerColumn::of("low", numbers.row(1), all_digits),
                  AnswerColumn::of("high", numbers.row(2), all_digits)};
  std::ranges::replace(all[0].cells, "", answers.unknown_label);
  if (question.reject) {
    all.push_back(AnswerColumn::of("familiarity", answers.familiarity));
  }
  return all;
}

std::string Regressor::summary() const {
  return concat("cross-validated error: RMSE ", with_digits(validation_error(), -4), ", R² ",
                with_digits(report.validation_accuracy.value_or(NAN), 3));
}

const Row& Regressor::known_familiarities() const {
  if (familiarities_.size() == 0) {
    fail("rejection needs a model of regress, and this one is of ", method->name);
  }
  return familiarities_;
}

std::optional<Message> Regressor::mismatch(const MatRef& /*queries*/, const Row& familiarity,
                                           std::optional<double> reject) const {
  constexpr float far = 0.1F; // of the least familiar training sample
  const Index outside = familiarities_.size() > 0 && !reject
                            ? (familiarity.array() < far * familiarities_[0]).count()
                            : 0;
  if (2 * outside <= (!familiarity.array().isNaN()).count()) {
    return {};
  }
  return Message(
      "most of these samples lie far outside the calibration, so their values are guesses; "
      "if they are from another instrument, calibrate the model on a few of known value");
}

void Regressor::write(Json& /*description*/, State& arrays) const {
  arrays.add(learned);
  arrays.put("numbers", Mat(numbers_));
  arrays.put("left_out", vstack(Mat(left_out_.values), Mat(left_out_.variances)));
  if (familiarities_.size() > 0) {
    arrays.put("familiarities", Mat(familiarities_));
    arrays.put("left_out_familiarities", Mat(left_out_.familiarity));
  }
  if (field_.rows() > 0) {
    arrays.put("field_samples", field_);
  }
}

void Regressor::read(const Json& /*description*/, const State& arrays) {
  const Index count = kept().samples.rows();
  numbers_ = arrays.get("numbers", 1, count);
  const Mat& left_out = arrays.get("left_out", 2, count);
  left_out_ = {left_out.row(0), left_out.row(1)};
  if (arrays.has("familiarities")) {
    familiarities_ = arrays.get("familiarities", 1, State::some);
    left_out_.familiarity = arrays.get("left_out_familiarities", 1, count);
  }
  if (arrays.has("field_samples")) {
    field_ = arrays.get("field_samples", State::some, kind->working_features() + 1);
  }
  if (classes != Labels{"value"} || left_out_.variances.minCoeff() <= 0) {
    malformed();
  }
  for (const auto& [name, values] : arrays.arrays()) {
    if (name.starts_with("ridge/") || name.starts_with("pls/")) {
      learned.put(name, *values);
    }
  }
  open();
}

} // namespace vicinal
