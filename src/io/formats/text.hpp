#pragma once

#include "io/formats/files.hpp"
#include "vicinal/dataset.hpp"

#include <optional>
#include <vector>

namespace vicinal {

/// The lines of a UTF-8 file, with any kind of line end.
class LineReader {
public:
  /// A `lenient` one lets other encodings by, for lines whose words are not used.
  explicit LineReader(const fs::path& path, bool lenient = false);

  std::optional<std::string> next();
  /// Of the last line that `next` gave, from 1.
  [[nodiscard]] Index number() const { return number_; }
  /// In all lines so far.
  [[nodiscard]] Index bytes() const { return bytes_; }

private:
  ByteSource source_;
  std::string buffer_;
  std::size_t start_ = 0;
  Index number_ = 0;
  Index bytes_ = 0;
  bool after_return_ = false;
  bool lenient_;
};

/// One row of a table, with its cells trimmed and unquoted.
struct Record {
  std::vector<std::string> cells;
  Index line;
  /// Quoted cells in a row that also has bare ones. Such a cell is text, even if it reads NA.
  std::vector<Index> quoted = {};
};

/// Gives the next row that is not blank.
using Records = std::function<std::optional<Record>()>;

/// The next row that is not blank. The separator ' ' stands for any run of blanks.
std::optional<Record> read_record(LineReader& lines, char separator);

/// The same for one line, which ends any quote.
Labels cells_of(std::string line, char separator);

/// A table in any format.
struct TableSource {
  Records next;
  /// "a table with tabs between cells"
  std::string description;
  char separator = ',';
  /// The first row is surely a header.
  bool has_header = false;
  /// Where the format says which column holds the labels.
  std::optional<Index> label = {};
  /// It is plain text, which may yet turn out to be no table.
  bool is_text = false;
  /// What it calls its axis, which may name the units.
  std::string axis_heading = {};
  /// How many samples there are, if that is known beforehand.
  Index rows = 0;
  /// The columns that only describe the samples, unless an option names them.
  std::vector<Index> remarks = {};
};

/// CSV, TSV and their like.
TableSource open_text_table(const fs::path& path);
Records records_of(std::vector<Record> rows);

/// The separator that gives the most rows the same number of cells.
char find_separator(const fs::path& path);

std::string_view trimmed(std::string_view text);

/// `decimal` is '.' or ','. Thousands separators are not numbers.
std::optional<double> parse_number(std::string_view text, char decimal = '.');

/// With a decimal point or a decimal comma.
std::optional<double> any_number(std::string_view text);
/// Whether it is a number, even one that is not read because its thousands are marked.
bool looks_like_number(std::string_view text);

/// Whether a spreadsheet might run it, past any apostrophes. Our CSV files put one more before such
/// text, and reading takes one off.
bool looks_like_formula(std::string_view text);

/// An empty cell, or what R, pandas and spreadsheets write for one.
bool means_missing(const std::string& cell);

/// Stricter, since Na and none are good names for classes.
bool means_no_label(const std::string& cell);

/// A cell as a label: "3.0" is "3", and all else is kept as it is.
std::string text_label(const std::string& cell, char decimal = '.');

/// The same, and "" if the label is missing.
std::string label_in(const Record& row, Index column, char decimal = '.');

} // namespace vicinal
