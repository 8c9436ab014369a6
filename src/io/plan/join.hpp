#pragma once

#include "io/plan/study.hpp"

// Sheets of labels, such as a laboratory's, and how samples find their rows in them.
namespace vicinal {

/// The row of each id.
class IdIndex {
public:
  IdIndex(const Labels& ids, Pairing pairing);
  /// The row for a sample's id or path. If several rows have one id, the first.
  [[nodiscard]] std::optional<Index> find(const std::string& name) const;
  /// False if the pairing has made two ids one.
  bool keeps_ids_apart = true;

private:
  [[nodiscard]] std::string key_of(const std::string& name) const;

  Pairing pairing_;
  std::map<std::string, Index> rows_;
};

/// A sheet as its plan reads it.
class LabelSheet {
public:
  LabelSheet(const Grid& table, const JoinPlan& plan, std::string name);

  /// The row for the sample with that id, or that place from 0. Throws if its rows disagree.
  [[nodiscard]] std::optional<Index> row_of(const std::string& id, Index place) const;
  /// Throws if the sheet lacks the sample, unless that is `allowed`.
  [[nodiscard]] std::pair<std::string, std::string>
  label_and_group(const std::string& id, Index place, bool allowed) const;
  /// Throws if rows are paired by position, and their number is another.
  void require_rows(Index count) const;

  std::string name;
  /// "" where one is missing.
  Labels labels;

private:
  JoinPlan plan_;
  Labels ids_;
  std::optional<IdIndex> index_;
  std::map<Index, Index> conflicts_; // a row, and a later one with its id and another label
};

/// The sheet of the file that has the wanted column, if it is a workbook.
Study study_sheet(Planner& planner, const fs::path& path);
Study study_sheet(const Planner& planner, const Grid& grid);

/// Finds the sheet's ids, its pairing and its target. Each of the `names` is a way to call the
/// samples, under its heading or "/" for paths. There are `count` samples. Returns the way that it
/// uses, if any.
std::optional<Index> plan_join(Planner& planner, Study& sheet, const fs::path& file,
                               const std::vector<std::pair<std::string, Labels>>& names,
                               Index count);

/// Gives files the labels and groups of a sheet.
void label_by_sheet(Planner& planner, SampleFiles& files, const fs::path& path);

/// The letters of `Schema::source_columns` for a row of that width, which may lack the target. Else
/// none.
std::string source_columns(const Schema& schema, Index width);

} // namespace vicinal
