#pragma once

#include "tasks/task.hpp"

namespace vicinal {

struct Question {
  /// The share of known samples that may be called unknown.
  std::optional<double> reject = {};
  /// How many classes to rank for each sample.
  Index top = 1;
  /// Whether each sample's confidence and familiarity are wanted. They may cost a pass.
  bool rates = true;
  /// The share of true values that intervals are to hold.
  std::optional<double> coverage = {};
  /// If it is set, the answers remark on single samples, by these names.
  std::function<std::string(Index)> name_of = {};
};

/// All that a model says of some queries, from one pass. Front ends only show it.
struct Answers {
  /// A row of classes for each sample, the best first; and their probabilities, if there are any.
  Dense<Index> ranked;
  Mat confidence;
  /// NaN where it was not found.
  Row familiarity;
  std::vector<bool> unknown;
  /// What such a sample is called. No class is.
  std::string unknown_label;
  /// The rows that are flat, as a scene's border may be, and so of no class.
  Indices blank = {};
  /// Further columns, by name.
  std::vector<std::pair<std::string, Row>> figures = {};
  /// Warnings: one on the queries as a whole, and one on single queries.
  std::optional<Message> mismatch = {};
  std::optional<Message> remark = {};

  [[nodiscard]] Indices winners() const { return {ranked.col(0).begin(), ranked.col(0).end()}; }
};

/// Answers in batches, and so holds only one batch's scores, however many the classes.
Answers answer(const Task& task, MatrixView samples, const Question& question);

/// The rows whose samples are flat. Empty if some known samples are flat too.
Indices flat_rows(const Task& task, const MatRef& samples);

/// Stacks a part of the findings for each batch of queries.
Matrix map_findings(const Task& task, MatrixView samples, bool rate,
                    const std::function<Mat(const Findings&)>& part);

/// The familiarity that this share of known samples falls below.
float rejection_threshold(const Task& task, double rate);
/// The least share that the task's samples can promise.
double least_rejection_rate(const Task& task);
/// What to say if the threshold for that rate may reject markedly more.
std::optional<Message> rate_warning(const Task& task, double rate);

} // namespace vicinal
