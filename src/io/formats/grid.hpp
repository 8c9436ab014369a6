#pragma once

#include "io/formats/cell.hpp"
#include "io/formats/files.hpp"
#include "vicinal/dataset.hpp"

#include <algorithm>

namespace vicinal {

/// One row of a grid, with its cells trimmed and unquoted.
struct Record {
  std::vector<GridCell> cells = {};
  /// From 1.
  Index line = 0;
  /// Owns the cells' text, unless that is borrowed.
  std::shared_ptr<const std::string> storage = {};

  /// Borrows the texts.
  static Record of(const Labels& texts, Index line);
  /// A copy that owns its text.
  [[nodiscard]] Record kept() const;
  [[nodiscard]] Index size() const { return std::ssize(cells); }
  [[nodiscard]] Index filled() const {
    return size() - std::ranges::count_if(cells, &GridCell::empty);
  }
  [[nodiscard]] Labels texts() const;
  /// Empty past the end of the row.
  [[nodiscard]] GridCell operator[](Index j) const { return j < size() ? cells[j] : GridCell(); }
};

/// Gives the next row, which lasts until the next call, and null at the end.
using Records = std::function<const Record*()>;

/// Cells that can be read again: text, a sheet, ARFF, JSON lines or a data frame.
struct Grid {
  /// Starts at the first row.
  std::function<Records()> open = {};
  /// "a table with tabs between cells"
  std::string description = {};
  /// Empty unless it is a workbook's.
  std::string sheet = {};
  /// 0 unless it is text.
  char separator = 0;

  /// Whether each row is a sample. Only then are the members below known.
  bool is_tidy = false;
  Index width = 0;
  Index rows = 0;
  /// Empty without a header.
  Labels names = {};
  /// What the source says that each column is: "category", "date", "class", "meta", "ignore" or
  /// nothing. A "last category" is the class unless another column is.
  Labels roles = {};
  /// What it calls an axis and the values along it, which may name their units.
  std::string axis_heading = {};
  std::string value_heading = {};
  /// What a message calls a row.
  std::string row_word = "line";

  /// A grid of rows that own their text, or borrow it from the `owner`.
  static Grid of(std::vector<Record> rows, std::shared_ptr<const void> owner = {});
  void for_each(const std::function<void(const Record&)>& step) const;
  [[nodiscard]] std::vector<Record> first_rows(Index most_rows, Index most_cells) const;
  /// "'island' (column 2)"
  [[nodiscard]] std::string describe(Index column) const;
};

} // namespace vicinal
