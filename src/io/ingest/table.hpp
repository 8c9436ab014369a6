#pragma once

#include "io/formats/text.hpp"
#include "io/ingest/collector.hpp"

namespace vicinal {

/// The start of a table, from which its layout is judged.
struct TableHead {
  /// Reads up to 2,000 rows, and sets any title and header apart.
  TableHead(const TableSource& source, Collector& collector);

  [[nodiscard]] Index width() const { return std::ssize(numeric); }
  /// "'island' (column 2)"
  [[nodiscard]] std::string describe(Index column) const;
  /// The column's cells that are not missing.
  [[nodiscard]] Labels values(Index column) const;

  std::vector<Record> rows;
  /// Empty if there is no header.
  Labels names;
  /// What a line under the header says of each column: "class", "meta", "ignore" or nothing.
  Labels roles;
  std::vector<bool> numeric;
  char decimal = '.';
};

/// What each column is for.
struct TableColumns {
  std::vector<Index> features;
  std::optional<Index> label;
  std::optional<Index> group;
  /// Text that differs in every row.
  std::optional<Index> name;
  /// Those with neither a name nor a value so far, as trailing separators leave.
  std::vector<Index> blank;
};

/// Goes by the options, the model's names, the usual names, and then the values.
TableColumns assign_columns(const TableHead& head, const ReadOptions& options,
                            const TableSource& source, const std::vector<Index>& set_aside,
                            bool labels_elsewhere);

/// The table with its rows and columns swapped, for one that has a sample in each column.
TableSource transposed(const TableSource& source, Plan& plan);

/// Whether the table plainly has a spectrum in each column. It stays whole.
bool has_axis_down_its_side(TableSource& source, const ReadOptions& options);

/// pandas' 0, 1, 2 ..., or wavelengths.
bool is_scale(const Record& row);

} // namespace vicinal
