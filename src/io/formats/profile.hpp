#pragma once

#include "io/formats/grid.hpp"
#include "numeric/matrix.hpp"

namespace vicinal {

enum class ColumnType {
  empty,
  number,
  code, ///< a few whole numbers, which are classes if they are the target
  text,
  date
};

/// What the cells of a column show of it.
struct Profile {
  /// In order from the first row, as many as were looked at.
  std::vector<GridCell> cells = {};
  /// The cells' values, and NaN for what is no number.
  std::vector<double> numbers = {};
  NumberFormat format = {};
  ColumnType type = ColumnType::empty;
  /// The cells that are not missing, and the words among them if the column is of numbers.
  Index filled = 0;
  Index words = 0;
  bool is_whole = false;
  /// A number such as -9999 that stands for a gap, or 0.
  double gap_code = 0;

  /// How many values differ, and how many cells share theirs with none. Fractions are not counted.
  Index distinct = 0;
  Index singles = 0;

  /// Profiles cells that are no part of a table, such as labels. `texts` must outlive the profile.
  static Profile of(const Labels& texts);

  [[nodiscard]] bool is_numeric() const {
    return type == ColumnType::number || type == ColumnType::code;
  }
  /// Words, dates or whole numbers, as ids and classes are.
  [[nodiscard]] bool is_discrete() const { return is_whole || (!is_numeric() && filled > 0); }
  [[nodiscard]] bool is_unique() const { return distinct == std::ssize(cells); }
  /// Whether it goes up by one from row to row.
  [[nodiscard]] bool counts_rows() const;
  [[nodiscard]] Labels labels() const;
};

/// The profiles of all columns of a tidy grid. A column that does not show its decimal mark takes
/// the `decimal` that is given, else the other columns', else the `usual` one. Without any, this
/// throws.
class Profiles {
public:
  using UsualFormat = std::function<std::optional<NumberFormat>(Index column)>;
  explicit Profiles(const Grid& table, char decimal = 0, const UsualFormat& usual = {});

  const Profile& operator[](Index column) const { return columns_[column]; }
  /// The numbers of those columns in a few rows, with 0 for gaps.
  [[nodiscard]] Mat some_rows(const Indices& columns) const;

private:
  void gather(const Grid& table);

  std::vector<Profile> columns_;
  std::vector<Record> rows_; // which own the cells' text
};

/// What to take off these numbers so that 32 bits hold their differences; mostly 0. In a wide
/// table, whose values may be a signal, only a huge one is taken off.
double offset_for(std::vector<double> numbers, Index width);

} // namespace vicinal
