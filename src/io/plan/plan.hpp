#pragma once

#include "io/formats/outline.hpp"
#include "io/formats/profile.hpp"

// How data is to be read. All guessing makes this one value, and reading only obeys it.
namespace vicinal {

/// What a part of the data is for.
enum class Role { feature, category, target, id, group, place, sample, axis, split, skip };
/// Who gave it that role. To queries, a model speaks as their own file would.
enum class By { user, file, guess };

/// A column, a file, a sheet or a variable.
struct Item {
  std::string name = {};
  Role role = Role::feature;
  By by = By::guess;
  /// Why it is skipped. It goes on from "2 columns", as in "of dates".
  std::string reason = {};
};

struct ColumnPlan : Item {
  ColumnType type = ColumnType::number;
  NumberFormat format = {};
  /// What is taken off its numbers, if 32 bits cannot hold all their digits.
  double offset = 0;
  /// Whether a word among its numbers is a gap, and no error.
  bool words_are_gaps = false;
  /// A number such as -9999 that stands for a gap, or 0.
  double gap_code = 0;
  /// Where it lies on a spectrum's axis.
  std::optional<double> place = {};
  /// Which of several quantities it is, from 1.
  Index position = 0;
};

struct TablePlan {
  /// A workbook's sheet, or the variable of a file of arrays.
  std::string sheet = {};
  char separator = 0;
  Outline outline = {};
  /// A sample lies in each of the "rows" or "columns", or has a line for each of its "points".
  std::string layout = "rows";
  /// For the last two, in the file's own columns from 1: the one that names the features, if any;
  /// the points' values; and those that hold no sample.
  Index axis = 0;
  Index values = 0;
  Indices skipped_columns = {};
  /// Once each row is a sample.
  std::vector<ColumnPlan> columns = {};
  /// The class and the group of every row, if the file's name gives them.
  std::optional<std::string> label = {};
  std::string group = {};
  /// How many samples there were, which only serves to make room.
  Index rows = 0;

  /// In the order of their `position`.
  [[nodiscard]] Indices with_role(Role role) const;
  /// Whether its targets are several quantities, or one of several.
  [[nodiscard]] bool has_quantities(const Indices& targets) const;
};

/// How a sample finds its row in a sheet of labels.
enum class Pairing {
  position,
  id,     ///< by its id, or any end of its path, with or without the extension
  name,   ///< the same without folders, letter case, escapes and leading zeros
  prefix, ///< by the start of that name, as soil7_b finds soil7
  folder  ///< by the name of a folder that it lies in
};

struct JoinPlan {
  /// Empty for another sheet of the data's own workbook.
  std::string file = {};
  TablePlan table = {};
  Pairing pairing = Pairing::position;
  /// Whether the samples that share a row are replicates, and so one group.
  bool makes_groups = false;
};

/// One file. If the data is a folder, the file's name is relative to it.
struct FilePlan : Item {
  std::optional<std::string> label = {};
  std::string group = {};
  bool is_test = false;
};

struct VariablePlan : Item {
  /// Unless it is in the data's own file.
  std::string file = {};
  /// Samples lie along the first axis in "rows", along the last in "columns", or in a "cube".
  std::string layout = {};
  /// For a target that is one column of a matrix: that column, from 1.
  Index column = 0;
  bool is_test = false;
  /// A number among a target's that stands for a gap, or 0.
  double gap_code = 0;
  /// Which of several quantities it is, from 1.
  Index position = 0;
};

struct Plan {
  enum class Format { table, arrays, files, series, libsvm };

  Format format = Format::table;
  TablePlan table = {};
  /// The other sheets of a workbook.
  std::vector<Item> sheets = {};
  std::optional<JoinPlan> join = {};
  std::vector<FilePlan> files = {};
  std::vector<VariablePlan> variables = {};
  /// The name and the type of a target that is no column of the `table` or the `join`.
  std::string target = {};
  ColumnType target_type = ColumnType::text;
  /// The targets' names, if there are several.
  Labels targets = {};

  /// The target's column, if it has one.
  [[nodiscard]] const ColumnPlan* target_column() const;
  [[nodiscard]] bool has_quantity() const;
  /// Empty unless there are several quantities.
  [[nodiscard]] Labels target_names() const;
};

/// A row's label in those target columns, or "". Several are quantities, or else they are one-hot
/// and give their names.
std::string label_on(const Record& row, const TablePlan& plan, const Indices& targets);

/// The label that holds the `values` of several quantities at their `positions`, from 1. A position
/// of 0 is the value's own. The label is empty if all the values are.
std::string joined_label(const Labels& values, const Indices& positions);

/// How a column is called in a plan: without a header by its number, and as pandas would if its
/// name is taken.
Labels unique_names(const Grid& table);

} // namespace vicinal
