#pragma once

#include "io/plan/planner.hpp"

namespace vicinal {

/// A table whose rows are known, and what its columns hold. Their roles are still open.
struct Study {
  /// Finds the outline, and takes each row for a sample.
  Study(const Grid& grid, const Planner& planner, const OutlineHints& hints);
  /// Looks again, once the plan has another layout.
  void reshape(const Planner& planner);

  /// By its name in any letter case. Throws if two have it.
  [[nodiscard]] std::optional<Index> named(const std::string& name,
                                           const char* option = "target") const;
  /// By its name, or else by its number from 1.
  [[nodiscard]] std::optional<Index> find(const std::string& name,
                                          const char* option = "target") const;
  /// As `find`, but throws if there is no such column.
  [[nodiscard]] Index chosen(const std::string& name, const char* option) const;
  /// What the file calls the column, which may be nothing.
  [[nodiscard]] std::string heading(Index j) const {
    return table.names.empty() ? "" : table.names[j];
  }
  [[nodiscard]] std::string described(const Indices& columns) const;
  /// Offers each of the `columns` as a value of the option.
  [[nodiscard]] Remedies choices(const char* option, const Indices& columns) const;
  [[nodiscard]] Indices where(const std::function<bool(Index)>& wanted) const;
  /// By its name, or because it counts the rows.
  [[nodiscard]] bool is_identifier(Index column) const;

  Grid grid;
  Survey found;
  TablePlan plan;
  Grid table;
  std::optional<Profiles> profiles;

  const Profile& operator[](Index column) const { return (*profiles)[column]; }

private:
  std::multimap<std::string, Index> by_key_;
};

/// The names that the options and their model expect in a header.
OutlineHints hints_of(const Planner& planner);

/// The file's table, and another sheet of a workbook if that one has the target. A file that
/// `is_data` heeds the option `variable`.
std::pair<Grid, std::optional<Grid>> choose_sheets(Planner& planner, const fs::path& path,
                                                   bool is_data);

/// Chooses among rows, columns and points, and reshapes the table. The `sheet` of labels may tell.
void find_layout(Planner& planner, Study& data, const Study* sheet);

/// The columns that are the points of a spectrum, if any are. Those of an axis get their places.
Indices find_spectrum(Study& data, Indices open);

/// Gives each column a role. The `key` is the one that joins a sheet of labels.
void assign_roles(Planner& planner, Study& data, bool has_sheet, std::optional<Index> key);

using ColumnTest = std::function<bool(Index)>;
/// Tests of whether a column is the target, the most telling first. The first that any column
/// passes decides. `roles` are those that the file declares.
std::vector<ColumnTest> signs_of_target(const ReadOptions& options, const Study& data,
                                        const Labels& roles, bool is_spectrum);

/// The columns that the user or the model names: by the whole name, or else as a list. There are
/// none unless all that the user names are there.
Indices find_targets(const Planner& planner, const Study& study);
/// Makes those columns the targets. Several are quantities.
void make_targets(const Planner& planner, Study& study, const Indices& columns, By by);

/// Makes the column the target, with the type that the job needs.
void make_target(const Planner& planner, Study& study, Index column, By by);

/// Whether a column's heading or words tell of good and faulty samples.
bool names_verdicts(const Study& data, Index j);

} // namespace vicinal
