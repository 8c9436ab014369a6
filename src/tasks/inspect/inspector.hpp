#pragma once

#include "tasks/inspect/bench.hpp"
#include "tasks/revision.hpp"

namespace vicinal {

/// Tells faulty samples from good ones, and where the fault is, from good samples alone.
class Inspector : public Task {
public:
  static constexpr Index good = 0;
  static constexpr Index faulty = 1;

  Inspector() : Task({.looks_closely = true}) { classes = {"good", "faulty"}; }
  [[nodiscard]] std::unique_ptr<Task> clone() const override {
    return std::make_unique<Inspector>(*this);
  }
  [[nodiscard]] Settings resolved(const Choices& choices, const DataStats& stats) const override;
  [[nodiscard]] Labels understood(const TrainingSet& data, std::vector<Note>& said) const override;

  void fit(const Prepared& data, const Choices& choices) override;
  void calibrate(const Prepared& data) override;
  [[nodiscard]] Prepared held() const override;
  [[nodiscard]] bool may_recode() const override { return !aside_.has("field"); }
  void revise(const Revision& revision) override;
  [[nodiscard]] std::vector<Suspect> suspects(const Prepared& data) const override;

  /// The score of "faulty" is the threshold.
  [[nodiscard]] Findings find(const Mat& batch, Need need) const override;
  [[nodiscard]] std::string summary() const override;
  [[nodiscard]] Mat transform(const Mat& batch) const override;
  [[nodiscard]] std::optional<Message> mismatch(const MatRef& queries, const Row& familiarity,
                                                std::optional<double> reject) const override;
  [[nodiscard]] Inspection inspect(MatrixView samples) const;
  struct Located {
    float score;
    /// Even of a good sample, where it is least sound.
    std::vector<Fault> regions;
  };
  [[nodiscard]] std::vector<Located> located(MatrixView samples,
                                             const std::vector<ImageShape>& sizes) const;
  /// The score below which a sample is faulty.
  [[nodiscard]] float threshold() const { return threshold_; }
  /// Those to expect of new good samples, in order.
  [[nodiscard]] const Row& good_scores() const { return good_scores_; }

  void write(Json& description, State& arrays) const override;
  void read(const Json& description, const State& arrays) override;

private:
  static constexpr Index fewest_good = 3; // one to leave out, and two to show what is usual

  [[nodiscard]] const Bench& bench() const;
  [[nodiscard]] const Standards& standards() const;
  [[nodiscard]] Bench::Found measured(const Mat& batch) const;
  /// Of those rows, at the working size. Each is measured without the kept samples of its group.
  [[nodiscard]] Mat measures_of(const MatRef& samples, const Indices& rows,
                                const std::vector<std::optional<Index>>& groups = {}) const;
  [[nodiscard]] Row scores_at(const Row& excess) const;
  [[nodiscard]] Row scores_of(const Mat& measures) const {
    return scores_at(excesses(measures, standards()));
  }
  [[nodiscard]] ImageShape map_grid() const { return bench().grid(standards(), 1); }
  [[nodiscard]] std::optional<double> asked_false_alarms() const;
  [[nodiscard]] double false_alarms() const;

  /// Sets the faulty samples aside, and returns the others.
  Indices good_rows(const Prepared& data, Index fewest);
  void learn(const Examples& examples, Indices rows);
  /// Keeps some of those rows, and returns the measures of all.
  Mat keep(const Examples& examples, const Indices& rows);
  [[nodiscard]] Index most_kept() const;
  /// Takes the rows whose measures are far from the others' out of both, and returns them.
  Indices leave_out_faulty(const Examples& examples, Indices& rows, Mat& measures);
  /// From the measures of so many `parts`. The `left_out` count towards the rate, as if they had
  /// been the worst of these.
  void set_alarms(const Mat& measures, Index parts, Index left_out);
  [[nodiscard]] Mat aside(const char* name) const;
  void set_aside(const char* name, const Examples& examples, const Indices& rows, Index most);
  void learn_anew(const Prepared& data);

  /// What `Preprocessing` learned, what the bench did, and each measure's standard.
  State scales_;
  State learned_;
  State standards_;
  /// Samples that an enrolment measures anew: the "faulty", those of the "field" that set the
  /// threshold, and the "odd" good ones, which more of their sort would vindicate.
  State aside_;
  std::map<std::string, Labels> aside_names_;
  Row good_scores_;
  float threshold_ = 0;
  Lazy<Bench> bench_;
  Lazy<Standards> all_standards_;
};

TaskEntry inspect_entry();

} // namespace vicinal
