#pragma once

#include "io/ingest/collector.hpp"
#include "io/plan/plan_file.hpp"

// The ways into a data set: bytes or a data frame → Grid → plan → check → execute → Dataset.
namespace vicinal {

/// A data set, with the typed notes and the plan of how it was read.
struct Reading {
  Dataset data;
  std::vector<Note> notes;
  Account account;
  PlanFile plan = {};
  /// The labels of queries of which only some have one. The data itself then has none.
  Labels some_labels = {};

  /// Throws if there are no labels, with the reason.
  void require_labels(const std::string& source) const;
};

/// Reads files and folders of any format as one set. Errors name the path. With a consumer, the
/// samples go to it in batches.
Reading read_all(const std::vector<fs::path>& paths, const ReadOptions& options,
                 const Collector::Consumer& consumer = {}, const Collector::Damage& damage = {},
                 const Collector::Excuse& excuse = {});

/// Reads whatever `fill` gives to the collector. If the pictures turn out to differ in size, `fill`
/// runs again.
Reading collect(const ReadOptions& options, const std::function<void(Collector&)>& fill,
                const Collector::Consumer& consumer = {});

/// Reads a table in memory, such as a data frame. Its labels come apart, so each row is a sample.
Reading read_grid(Grid grid, ReadOptions options);

/// Reads a stack of samples in memory, or a cube of queries.
Reading read_array(const Array& array, ReadOptions options);

/// Reads queries in memory, in the model's own columns or on its axis.
Reading read_rows(MatrixView rows, const ReadOptions& options);

/// Reads a line of cells as one query, which has that number. Nothing if the line is no such row.
std::optional<Reading> read_row(const std::string& line, Index number, const ReadOptions& options);

/// Whether the file is a table that `suggest` wrote. As `labels`, it labels only some samples.
bool is_suggestion_table(const fs::path& path);

/// The method that learns such labels, where the user names none.
std::string method_for(const Dataset& data);

} // namespace vicinal
