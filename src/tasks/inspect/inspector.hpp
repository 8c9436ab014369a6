#pragma once

#include "tasks/inspect/bench.hpp"
#include "tasks/prepare.hpp"

namespace vicinal {

/// Tells faulty samples from good ones, and where the fault is, from good samples alone.
class Inspector : public Task {
public:
  static constexpr Index good = 0;
  static constexpr Index faulty = 1;

  Inspector() { classes = {"good", "faulty"}; }
  [[nodiscard]] std::unique_ptr<Task> clone() const override {
    return std::make_unique<Inspector>(*this);
  }
  [[nodiscard]] Settings resolved(const Choices& choices, const DataStats& stats) const override;
  [[nodiscard]] bool looks_closely() const override { return true; }
  [[nodiscard]] Labels understood(const TrainingSet& data, std::vector<Note>& said) const override;

  void fit(const Prepared& data, const Choices& choices) override;
  void calibrate(const Prepared& data) override;
  [[nodiscard]] std::vector<Suspect> suspects(const Prepared& data) const override;

  /// The score of "faulty" is the threshold.
  [[nodiscard]] Findings find(const Mat& batch, bool rate) const override;
  [[nodiscard]] Mat transform(const Mat& batch) const override;
  [[nodiscard]] Inspection inspect(MatrixView samples) const;
  /// The score below which a sample is faulty.
  [[nodiscard]] float threshold() const;

  void write(Json& description, State& arrays) const override;
  void read(const Json& description, const State& arrays) override;

private:
  [[nodiscard]] const Bench& bench() const;
  [[nodiscard]] const Standards& standards() const;
  [[nodiscard]] Bench::Found measured(const Mat& batch) const;
  [[nodiscard]] Row scores_of(const Mat& measures) const;

  [[nodiscard]] Indices good_rows(const Prepared& data);
  /// Keeps some of those rows, and returns the measures of all.
  Mat learn(const Examples& examples, const Indices& rows);
  /// Takes the rows whose measures are far from the others' out of both, and notes how many.
  Index leave_out_faulty(const Examples& examples, Indices& rows, Mat& measures);
  /// So many `faulty_count` others count towards the rate, as if they had been the worst of these.
  void set_alarms(const Classes& labelled, const Mat& measures, Index faulty_count);

  /// What `Preprocessing` learned, what the bench did, and each measure's standard.
  State scales_;
  State usual_errors_;
  State standards_;
  /// Those to expect of new good samples, in order.
  Row good_scores_;
  Lazy<Bench> bench_;
  Lazy<Standards> all_standards_;
};

TaskEntry inspect_entry();

} // namespace vicinal
