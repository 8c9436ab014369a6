#pragma once

#include "io/formats/grid.hpp"
#include "numeric/matrix.hpp"

// Where the table lies in a grid, among titles, remarks and totals.
namespace vicinal {

/// Lines in a row that hold no samples.
struct SkippedLines {
  Index first = 0;
  Index last = 0;
  /// Why the lines are skipped, worded to follow "2 lines", as in "of text above the data".
  std::string reason = {};
  /// How the first begins, so that a plan skips nothing in a file that it was not made for.
  std::string text = {};

  static SkippedLines of(const Record& row, const std::string& reason);
};

struct Outline {
  Index width = 0;
  /// The lines of the columns' names. A later one fills in what the first leaves empty.
  Indices header = {};
  /// In order. Every other line is a sample.
  std::vector<SkippedLines> skipped = {};
};

/// What the job knows of a table.
struct OutlineHints {
  /// "yes" or "no".
  std::string header = {};
  /// Whether a cell is a name that the header should have.
  std::function<bool(const std::string&)> is_name = [](const std::string&) { return false; };
  /// A row with nothing but its id is a sample, and no remark.
  bool keeps_bare_ids = false;
  /// Rows of another width are skipped, and not refused.
  bool skips_ragged = false;
};

struct Survey {
  Outline outline;
  Index rows = 0;
  /// The rows above the first sample, with the header.
  std::vector<Record> above = {};
  /// Whether each column is mostly numbers.
  std::vector<bool> numeric = {};
};

/// Judges the layout by the first rows, and then looks at every row.
Survey survey(const Grid& grid, const OutlineHints& hints = {});

/// The tidy table within the outline. It guesses nothing, and throws at a row that does not fit.
Grid cut(const Grid& grid, const Outline& outline, Index rows = 0);

/// The cells' values as an axis: 1,004 after 996 is a thousand and four. NaN for what is no number.
std::vector<double> places_in(std::span<const GridCell> cells);

/// Whether the numbers of a row are pandas' 0, 1, 2 ..., or wavelengths.
bool is_scale(const Record& row);

} // namespace vicinal
