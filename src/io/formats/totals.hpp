#pragma once

#include "io/formats/grid.hpp"

#include <map>

namespace vicinal {

/// Tells the rows that sum up other rows of a table, as spreadsheets have them.
class Totals {
public:
  /// `rows` are the table's first ones, and must last.
  Totals(std::vector<bool> numeric, std::span<const Record> rows);

  /// A quick test, which sees each row once.
  bool may_be_total(const Record& row);
  /// A word such as "mean" is enough only `below` the samples, since it may also be a class.
  [[nodiscard]] bool is_total(const Record& row, bool below) const;

private:
  [[nodiscard]] bool lacks_its_name(const Record& row) const;
  [[nodiscard]] bool adds_up(const Record& row, bool as_mean) const;

  std::vector<bool> numeric_;
  std::span<const Record> rows_;
  bool has_names_;
  std::map<std::string, Index> uses_; // of each word for a total
};

} // namespace vicinal
