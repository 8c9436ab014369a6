#pragma once

#include "tasks/inspect/detector.hpp"
#include "tasks/inspect/threshold.hpp"
#include "tasks/inspect/verdicts.hpp"
#include "tasks/revision.hpp"

namespace vicinal {

/// Tells faulty samples from good ones, and where the fault is, from good samples alone. Each sort
/// of good samples has a detector, and a sample is judged by the one that finds it soundest.
class Inspector : public Task {
public:
  static constexpr Index good = 0;
  static constexpr Index faulty = 1;

  Inspector() : Task({.finds_faults = true}) { classes = {"good", "faulty"}; }
  [[nodiscard]] std::unique_ptr<Task> clone() const override {
    return std::make_unique<Inspector>(*this);
  }
  [[nodiscard]] Settings resolved(const Choices& choices, const DataStats& stats) const override;
  [[nodiscard]] Labels understood(const TrainingSet& data, std::vector<Note>& said) const override;
  void admit(const TrainingSet& data, Prepared& samples) override;

  void fit(const Prepared& data, const Choices& choices) override;
  void calibrate(const Prepared& data) override;
  /// Places the threshold anew, among the scores that placed it before.
  void set_false_alarms(double rate);
  [[nodiscard]] Prepared held() const override;
  [[nodiscard]] bool may_recode() const override { return !aside_.has("field"); }
  void revise(const Revision& revision) override { learn(revision.all); }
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
  /// The size to assume for a picture whose own size is not known.
  [[nodiscard]] ImageShape usual_size() const {
    return schema.region ? schema.region->picture : kind->layout;
  }
  /// The score below which a sample is faulty.
  [[nodiscard]] float threshold() const { return threshold_.score; }
  /// The sorted scores to expect of new good samples.
  [[nodiscard]] const Row& good_scores() const { return expected().scores; }

  void write(Json& description, State& arrays) const override;
  void read(const Json& description, const State& arrays) override;

private:
  static constexpr Index fewest_good = 3; // one to leave out, and two to show what is usual
  /// The worst of a few good samples may lie near the rest by chance, so a threshold that they
  /// cannot place lies at this excess at least.
  static constexpr float least_excess = 1.5F;

  struct Sort {
    /// What the sort's detector has learned.
    State state;
    /// How many of the kept samples it has. They follow those of the sort before.
    Index size;
  };
  struct Learned;
  struct Judged : Detector::Assessment {
    float score;
    Index sort;
  };
  using Detectors = std::vector<std::unique_ptr<const Detector>>;

  [[nodiscard]] const Detectors& detectors() const;
  [[nodiscard]] std::vector<Judged> judged(const Mat& batch,
                                           const std::optional<ImageShape>& grid = {}) const;
  [[nodiscard]] Row scores_of(const MatRef& samples, const Indices& rows) const;
  [[nodiscard]] float score_at(float excess) const;
  [[nodiscard]] float excess_at(float score) const;
  [[nodiscard]] ImageShape map_grid() const { return detectors()[0]->grid(1); }
  [[nodiscard]] std::vector<Fault> faults_in(const Judged& own, bool is_blank,
                                             const ImageShape& grid, ImageShape size) const;
  [[nodiscard]] const GoodScores& expected() const { return field_ ? *field_ : trained_; }
  [[nodiscard]] GoodLabels good_labels() const;
  [[nodiscard]] std::optional<double> asked_false_alarms() const;
  [[nodiscard]] double false_alarms() const;

  /// Notes the faulty samples, and returns the others.
  Indices good_rows(const Prepared& data);
  void learn(const Prepared& data);
  [[nodiscard]] Learned learn_sort(const Examples& examples, Indices rows, Index most_kept) const;
  [[nodiscard]] Index most_kept() const;
  void note_odd(const Labels& names, bool is_plain);
  /// The rows whose `scores` fail the threshold, if there are clearly more than chance allows.
  [[nodiscard]] Indices failing(const Classes& groups, const Indices& rows, const Row& scores,
                                const Threshold& threshold) const;
  /// A detector of those rows, with their `scores`, if it would call most kept samples faulty, or
  /// if today's detectors fit most of them over `most_misfit` times worse than those.
  [[nodiscard]] std::unique_ptr<Detector> another_sort(const Examples& examples, Indices rows,
                                                       const Row& scores, float most_misfit) const;
  void place_threshold();
  [[nodiscard]] Mat aside(const char* name) const;
  void set_aside(const char* name, const Examples& examples, const Indices& rows, Index most);

  std::vector<Sort> sorts_;
  /// Samples that an enrolment measures anew: the "faulty", those of the "field" that set the
  /// threshold, and the "odd" good ones, which more of their sort would vindicate.
  State aside_;
  std::map<std::string, Labels> aside_names_;
  Labels learned_labels_;
  GoodScores trained_;
  std::optional<GoodScores> field_;
  Threshold threshold_{};
  Lazy<Detectors> detectors_;
};

TaskEntry inspect_entry();

} // namespace vicinal
