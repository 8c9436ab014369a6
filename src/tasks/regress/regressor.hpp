#pragma once

#include "tasks/answers.hpp"
#include "tasks/regress/validation.hpp"
#include "tasks/revision.hpp"

namespace vicinal {

/// Tells how much, with an interval. A method supplies the members, and this all the rest.
class Regressor : public Task {
public:
  Regressor() : Task({.learns_numbers = true}) { classes = {"value"}; }
  [[nodiscard]] std::vector<Target> targets() const override;
  [[nodiscard]] Mat numbers_in(const TrainingSet& data) const override;
  [[nodiscard]] Labels understood(const TrainingSet& data,
                                  std::vector<Note>& /*notes*/) const override {
    Labels all(data.labels.size(), classes.front());
    return all;
  }

  void fit(const Prepared& data, const Choices& choices) override;
  void calibrate(const Prepared& data) override;
  [[nodiscard]] Prepared held() const override;
  [[nodiscard]] bool may_recode() const override { return field_.rows() == 0; }
  void revise(const Revision& revision) override { refit(revision.all); }
  [[nodiscard]] std::vector<Suspect> suspects(const Prepared& data) const override;

  [[nodiscard]] Findings find(const Mat& batch, Need need) const override;
  [[nodiscard]] std::vector<AnswerColumn> columns(const Answers& answers,
                                                  const Question& question) const override;
  [[nodiscard]] std::string summary() const override;
  [[nodiscard]] Mat transform(const Mat& batch) const override {
    return find(batch, Need::scores).scores;
  }
  [[nodiscard]] Mat repaired(const Mat& batch) const override;
  [[nodiscard]] const Row& known_familiarities() const override;
  [[nodiscard]] std::optional<Message> mismatch(const MatRef& queries, const Row& familiarity,
                                                std::optional<double> reject) const override;

  [[nodiscard]] std::optional<Message> remark(const Answers& answers,
                                              const Question& question) const override;

  /// For each sample in turn, one for each target.
  [[nodiscard]] std::vector<Estimate> estimates(const Answers& answers, double coverage) const;
  [[nodiscard]] const Validation& validation() const { return validation_; }
  /// The kept samples' reference values, even those that are too far off to be learned from.
  [[nodiscard]] const Mat& references() const { return references_; }
  /// The samples that it was calibrated on.
  [[nodiscard]] const Mat& field() const { return field_; }

  void write(Json& description, State& arrays) const override;
  void read(const Json& description, const State& arrays) override;

protected:
  virtual Learned learn(const Examples& examples, const Mat& targets) = 0;
  /// Whether it mends damaged samples.
  [[nodiscard]] virtual bool corrects() const = 0;
  [[nodiscard]] virtual std::vector<View> views() const {
    return kind->views_for(Use::quantities, support.state);
  }
  /// Throws unless the state is sound.
  [[nodiscard]] virtual Member member_of(const View& view, const State& state, Index targets) const;
  [[nodiscard]] int seed() const { return *common_options(settings).seed; }

private:
  struct Attempt {
    Validation validation;
    Fusion fusion;
    std::vector<Vote> left_out;
    Settings tuned;
  };

  void refit(const Prepared& data);
  [[nodiscard]] Attempt attempt(const Examples& examples, const Mat& values);
  /// Makes another attempt without the values that the `first` one shows to be slips, if any.
  [[nodiscard]] Attempt without_slips(const Examples& examples, Attempt first);
  /// `left_out` are the votes on the kept samples, if some of the field's may be among them.
  void adapt_to_field(const std::vector<Vote>& left_out = {});
  [[nodiscard]] std::shared_ptr<const Unmoved> unmoved(const Validation& validation) const;
  [[nodiscard]] Labels target_names() const;
  /// The familiarity below which a sample is unlike the training samples.
  [[nodiscard]] float far_limit() const;
  /// For each row of a table, how far a value lies past its column's range, as a share of that.
  [[nodiscard]] Row overshoots(const Mat& samples) const;
  /// The rows that lie so far below that, that their values are guesses.
  [[nodiscard]] Indices guessed(const Row& familiarity) const;

  Mat references_;
  Validation validation_;
  Fusion fusion_;
  Row familiarities_;
  /// Kept, so that they serve again after an enrolment.
  Mat field_;
  Mat field_references_;
};

/// A linear process on one view.
Learned learn_line(const View& view, const Hypothesis& samples, const Classes& classes,
                   const Mat& targets, int seed);

/// A pls model as a matrix: a row for each target, with a coefficient for each given column and
/// then the intercept. Throws unless the model's answers are linear in those columns.
Mat pls_coefficients(const Task& task);

TaskEntry regress_entry();
TaskEntry pls_entry();

} // namespace vicinal
