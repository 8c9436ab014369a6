#pragma once

#include "tools/evaluation/evaluate.hpp"
#include "tools/experiments/plot.hpp"

#include <filesystem>
#include <optional>

namespace vicinal {

/// Heads a file whose content would not show whose it is.
inline constexpr const char* signature = "Written by Vicinal";

/// One method under one condition.
struct Cell {
  /// Accuracy in %, or the experiment's own measure, for each split. Empty if it was not run.
  std::vector<double> values = {};
  double fit_seconds = 0;
  double predict_seconds = 0;
  std::optional<double> paper = {};
  /// The p-value of the difference from the best in the column, if that was tested.
  std::optional<double> p_value = {};
  /// Whether the values are root mean squares, whose plain mean would be too low.
  bool are_roots = false;

  /// Of all splits together.
  [[nodiscard]] Spread spread() const;
  [[nodiscard]] bool is_behind() const { return p_value.value_or(1) < 0.05; }
};

/// A table of methods by conditions. All its texts but the notes may be a user's.
struct Outcome {
  /// The stem of the files' names.
  std::string name;
  std::string title;
  bool shows_times = false;
  std::vector<std::string> rows = {};
  std::vector<std::string> columns = {};
  std::vector<std::vector<Cell>> cells = {};
  std::vector<std::string> notes = {};
  Plot plot = {};
};

/// A line for each row, with bars of one standard deviation. `axis` says what the columns are.
Plot accuracy_plot(const Outcome& outcome, const std::string& axis);

/// Writes NAME.md, NAME.csv, NAME.tex and, if there is a plot, NAME.svg. Returns the Markdown.
std::string write_outcome(const Outcome& outcome, const std::filesystem::path& folder);

} // namespace vicinal
