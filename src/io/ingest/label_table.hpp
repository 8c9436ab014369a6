#pragma once

#include "io/ingest/table.hpp"

#include <set>

namespace vicinal {

/// Labels from a second file.
struct LabelTable {
  /// A column beside the labels, which may say whose they are.
  struct Key {
    /// Empty without a header.
    std::string name;
    Labels cells;
  };

  /// A list of a label a line, or a table with a column of them.
  static LabelTable read(const TableSource& source, const fs::path& path);

  /// For samples that have no ids. Refuses ids that number the samples in another order.
  [[nodiscard]] const Labels& in_order(Collector& collector) const;

  std::string file;
  /// "" where one is missing.
  Labels labels;
  std::vector<Key> keys = {};
};

/// Gives each sample the label that has its id.
class LabelJoin {
public:
  LabelJoin(const LabelTable& table, const LabelTable::Key& key);

  [[nodiscard]] bool has(const std::string& id) const;
  /// "" if there is none.
  [[nodiscard]] std::string find(const std::string& id) const;
  /// The same, unless that is an error for these options.
  std::string label_of(const std::string& id, const Collector& collector);
  /// Warns of the ids that no sample had.
  void finish(Collector& collector) const;

private:
  std::string file_;
  std::map<std::string, std::string> labels_;
  std::set<std::string> unused_;
};

/// The column of a table that holds the labels' ids, and their join.
std::optional<std::pair<Index, LabelJoin>> find_join(const TableHead& head,
                                                     const LabelTable& table);

} // namespace vicinal
