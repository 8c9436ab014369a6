#pragma once

#include "tasks/answers.hpp"
#include "tasks/prepare.hpp"

namespace vicinal {

/// Tells how much, with an interval. A method supplies the estimates, and this all the rest.
class Regressor : public Task {
public:
  Regressor() : Task({.learns_numbers = true}) { classes = {"value"}; }
  [[nodiscard]] std::vector<Target> targets() const override;
  [[nodiscard]] Row numbers_in(const TrainingSet& data) const override;
  [[nodiscard]] Labels understood(const TrainingSet& data,
                                  std::vector<Note>& /*notes*/) const override {
    Labels all(data.labels.size(), classes.front());
    return all;
  }

  void fit(const Prepared& data, const Choices& choices) override;
  void calibrate(const Prepared& data) override;
  void enroll(const Prepared& data) override;
  [[nodiscard]] std::vector<Suspect> suspects(const Prepared& data) const override;

  [[nodiscard]] Findings find(const Mat& batch, Need need) const override;
  [[nodiscard]] std::vector<AnswerColumn> columns(const Answers& answers,
                                                  const Question& question) const override;
  [[nodiscard]] std::string summary() const override;
  [[nodiscard]] Mat transform(const Mat& batch) const override {
    return find(batch, Need::scores).scores;
  }
  [[nodiscard]] const Row& known_familiarities() const override;
  [[nodiscard]] std::optional<Message> mismatch(const MatRef& queries, const Row& familiarity,
                                                std::optional<double> reject) const override;

  /// With their intervals.
  [[nodiscard]] std::vector<Estimate> estimates(const Answers& answers, double coverage) const;
  [[nodiscard]] double validation_error() const;

  void write(Json& description, State& arrays) const override;
  void read(const Json& description, const State& arrays) override;

  /// For numbers with a mean of 0 and a deviation of 1. A method may know no familiarity.
  struct Found {
    Row values;
    Row variances;
    Row familiarity = {};
  };

protected:
  /// Learns from the kept samples. Returns what it finds of each without its group.
  virtual Found learn(const Row& targets) = 0;
  /// Allows for how these samples of the field differ. Returns what it then finds of them.
  virtual Found adapt(const Mat& samples, const Row& targets) = 0;
  /// Of samples at the working size.
  [[nodiscard]] virtual Found found_in(const Mat& samples) const = 0;
  /// Takes on `learned`, and throws unless that is sound.
  virtual void open() = 0;

  /// The mean squared error to expect in the field, from the `usual` one and its samples' errors.
  static float field_variance(float usual, const Row& errors);

  State learned;

private:
  void refit(const Examples& examples);
  void adapt_to_field();
  [[nodiscard]] Row as_targets(const Row& numbers) const;
  [[nodiscard]] float mean() const;
  [[nodiscard]] float scale() const;
  /// Each kept sample's left-out error, in its deviations.
  [[nodiscard]] Row misses() const;

  Row numbers_;
  Found left_out_;
  Row familiarities_;
  /// Kept, so that they serve again after an enrolment. Their numbers are the last column.
  Mat field_;
};

TaskEntry regress_entry();
TaskEntry pls_entry();

} // namespace vicinal
