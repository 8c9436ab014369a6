#pragma once

#include <cmath>
#include <optional>
#include <string>

// What the text of a table's cell stands for.
namespace vicinal {

/// Borrowed text, or a number where the source holds one.
struct GridCell {
  std::string_view text = {};
  double number = NAN;
  /// The source marks it as text, so it is a word even if it reads NA.
  bool is_quoted = false;

  [[nodiscard]] bool empty() const { return text.empty() && std::isnan(number); }
  [[nodiscard]] std::string spelled() const;
  /// The cell's number in whichever format reads it, without a unit; else NaN. 1,234 is about one,
  /// unless `grouping_first`.
  [[nodiscard]] double value(bool grouping_first = false) const;
  [[nodiscard]] bool is_numeral() const { return !std::isnan(value()); }
  /// Whether it is text that is neither a numeral nor a mark for a gap.
  [[nodiscard]] bool is_word() const;
  /// As a class or a category: "3.0" is "3", and a missing one is "".
  [[nodiscard]] std::string label(char decimal = '.') const;
};

/// How a column writes its numbers.
struct NumberFormat {
  char decimal = '.';
  /// Whether thousands may be marked, as in 1,234.5 and 1 234,5.
  bool grouped = false;
  /// As "kg" in 1.5 kg, or "$" in $20.
  std::string unit = {};

  /// NaN unless the cell is such a number.
  [[nodiscard]] double operator()(const GridCell& cell) const;
};

std::string_view trimmed(std::string_view text);

/// A plain number. `decimal` is '.' or ','.
std::optional<double> parse_number(std::string_view text, char decimal = '.');
/// With a decimal point or a decimal comma.
std::optional<double> any_number(std::string_view text);
/// The digits of "1.5 kg" or "$20", and the unit beside them.
std::pair<std::string_view, std::string_view> split_unit(std::string_view text);

/// An empty cell, or what R, pandas, spreadsheets and people write where a number is missing.
bool means_missing(std::string_view text);
/// Stricter, since Na and none are good names for classes.
bool means_no_label(std::string_view text);
/// "3.0" is "3", and all else is kept as it is.
std::string text_label(std::string_view text, char decimal = '.');

/// Whether a spreadsheet might run it, past any apostrophes. Our CSV files put one more before such
/// text, and reading takes one off.
bool looks_like_formula(std::string_view text);

} // namespace vicinal
