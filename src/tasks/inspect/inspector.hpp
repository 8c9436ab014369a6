#pragma once

#include "base/lazy.hpp"
#include "tasks/inspect/gauge.hpp"
#include "tasks/prepare.hpp"

namespace vicinal {

/// Tells faulty samples from good ones, and where the fault is, from good samples alone.
class Inspector : public Task {
public:
  static constexpr Index good = 0;

  Inspector() { classes = {"good", "faulty"}; }
  [[nodiscard]] std::unique_ptr<Task> clone() const override {
    return std::make_unique<Inspector>(*this);
  }
  [[nodiscard]] Settings resolved(const Choices& choices, const DataStats& stats) const override;
  [[nodiscard]] bool looks_closely() const override { return true; }
  [[nodiscard]] Labels understood(const TrainingSet& data, std::vector<Note>& said) const override;

  void fit(const Prepared& data, const Choices& choices) override;
  void calibrate(const Prepared& data) override;

  /// The score of "faulty" is the threshold.
  [[nodiscard]] Findings find(const Mat& batch, bool rate) const override;
  [[nodiscard]] Mat transform(const Mat& batch) const override { return gauge()(batch).errors; }
  [[nodiscard]] Inspection inspect(MatrixView samples) const;
  /// The score below which a sample is faulty.
  [[nodiscard]] float threshold() const;

  void write(Json& description, State& arrays) const override;
  void read(const Json& description, const State& arrays) override;

private:
  [[nodiscard]] const Gauge& gauge() const;
  [[nodiscard]] Indices good_rows(const Prepared& data);
  void set_alarms(const Examples& examples, const Indices& rows);

  /// What `Preprocessing` learned.
  State scales_;
  /// Those to expect of new good samples, in order.
  Row good_scores_;
  Lazy<Gauge> gauge_;
};

TaskEntry inspect_entry();

} // namespace vicinal
