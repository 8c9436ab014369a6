#include "io/ingest/label_table.hpp"

#include "base/fail.hpp"
#include "base/unicode.hpp"
#include "io/ingest/readers.hpp"
#include "io/ingest/roles.hpp"
#include "numeric/matrix.hpp"

namespace vicinal {
namespace {

std::string id_of(const std::string& cell) { return comparable(text_label(cell)); }

std::vector<Record> all_records(const Records& next) {
  std::vector<Record> rows;
  while (auto row = next()) {
    rows.push_back(std::move(*row));
  }
  if (rows.empty()) {
    fail("there are no labels");
  }
  return rows;
}

Labels column_of(const std::vector<Record>& rows, Index column) {
  Labels cells;
  std::ranges::transform(rows, std::back_inserter(cells), [&](const Record& row) {
    return column < std::ssize(row.cells) ? row.cells[column] : "";
  });
  return cells;
}

Index distinct(const Labels& cells) { return std::ssize(std::set(cells.begin(), cells.end())); }

bool is_label_name(const std::string& cell) {
  return names_label_column(cell) || cell == "y" || cell == "choice";
}

/// Blanks part an id from its label only if the first words differ, and labels such as "ripe pear"
/// do not.
bool has_ids(const std::vector<Record>& rows) {
  const auto has_two = [](const Record& row) { return row.cells.size() == 2; };
  return std::ranges::all_of(rows, has_two) && (names_sample_file(rows.back().cells[0]) ||
                                                (distinct(column_of(rows, 0)) == std::ssize(rows) &&
                                                 distinct(column_of(rows, 1)) < std::ssize(rows)));
}

/// The one that is named so, or else the one of two that repeats, or is no file's name.
Index find_label_column(const std::vector<Record>& rows) {
  const Labels& first = rows.front().cells;
  if (const auto named = std::ranges::find_if(first, is_label_name); named != first.end()) {
    return named - first.begin();
  }
  if (first.size() > 2) {
    fail("cannot tell which column holds the labels; name it 'label'");
  }
  const Labels left = column_of(rows, 0);
  const Labels right = column_of(rows, 1);
  if (std::ranges::all_of(right, &std::string::empty) || names_sample_file(right.back())) {
    return 0;
  }
  return !names_sample_file(left.back()) && distinct(left) < distinct(right) ? 0 : 1;
}

bool starts_with_header(const std::vector<Record>& rows, Index label_column) {
  const Labels labels = column_of(rows, label_column);
  const auto heads = [&](Index column, const auto& is_value) {
    const Labels cells = column_of(rows, column);
    return cells.size() > 1 && !is_value(cells.front()) &&
           std::all_of(cells.begin() + 1, cells.end(), [&](const std::string& cell) {
             return is_value(cell) || means_no_label(cell);
           });
  };
  const auto is_number = [](const std::string& cell) { return parse_number(cell).has_value(); };
  const Labels& first = rows.front().cells;
  return std::ranges::count(labels, labels.front()) == 1 && !means_no_label(labels.front()) &&
         (is_label_name(labels.front()) ||
          (first.size() > 1 && std::ranges::any_of(first, names_identifier)) ||
          std::ranges::any_of(all_indices(std::ssize(first)), [&](Index j) {
            return heads(j, is_number) || heads(j, names_sample_file);
          }));
}

} // namespace

LabelTable LabelTable::read(const TableSource& source, const fs::path& path) {
  std::vector<Record> rows = all_records(source.next);
  if (source.is_text && (source.separator == ' ' || rows.back().cells.size() == 1)) {
    const auto parted_by = [&](char separator) {
      return all_records([lines = LineReader(path), separator]() mutable {
        return read_record(lines, separator);
      });
    };
    rows = parted_by(' ');
    rows = has_ids(rows) ? rows : parted_by('\n');
  }
  const auto filled = [](const Record& row) {
    return std::ssize(row.cells) - std::ranges::count(row.cells, "");
  };
  const auto header = std::ranges::find_if(
      rows, [](const Record& row) { return std::ranges::any_of(row.cells, is_label_name); });
  if (header - rows.begin() < 10 && header != rows.end() &&
      std::all_of(rows.begin(), header,
                  [&](const Record& row) { return filled(row) < filled(*header); })) {
    rows.erase(rows.begin(), header); // a title
  }
  const Index column = find_label_column(rows);
  const Labels names = starts_with_header(rows, column) ? rows.front().cells : Labels();
  const Index width = std::ssize(rows.front().cells);
  rows.erase(rows.begin(), rows.begin() + (names.empty() ? 0 : 1));

  LabelTable table{path.filename().string(), {}};
  std::ranges::transform(rows, std::back_inserter(table.labels),
                         [&](const Record& row) { return label_in(row, column); });
  for (Index j = 0; j < width; ++j) {
    if (Labels cells = column_of(rows, j);
        j != column && !std::ranges::all_of(cells, &std::string::empty)) {
      table.keys.push_back({names.empty() ? "" : names[j], std::move(cells)});
    }
  }
  return table;
}

const Labels& LabelTable::in_order(Collector& collector) const {
  for (const Key& key : keys) {
    if (distinct(key.cells) != std::ssize(labels) || !names_identifier(key.name)) {
      continue;
    }
    std::vector<double> numbers;
    std::ranges::transform(key.cells, std::back_inserter(numbers),
                           [](const std::string& cell) { return parse_number(cell).value_or(-1); });
    if (std::ranges::min(numbers) >= 0 &&
        std::ranges::max(numbers) <= static_cast<double>(numbers.size()) &&
        !std::ranges::is_sorted(numbers)) {
      fail(file, " numbers the samples in another order, and the data has no ids; sort it, or give "
                 "the data the same column");
    }
    collector.note(Note::Type::decision, "labels: by position, since the data has no column like '",
                   key.name, "' in ", file);
  }
  return labels;
}

LabelJoin::LabelJoin(const LabelTable& table, const LabelTable::Key& key) : file_(table.file) {
  for (std::size_t i = 0; i < table.labels.size(); ++i) {
    if (const auto [entry, is_new] = labels_.emplace(id_of(key.cells[i]), table.labels[i]);
        entry->second != table.labels[i]) {
      fail(file_, " gives '", key.cells[i], "' two labels, '", entry->second, "' and '",
           table.labels[i], "'; delete one");
    }
    unused_.insert(id_of(key.cells[i]));
  }
}

bool LabelJoin::has(const std::string& id) const { return labels_.contains(id_of(id)); }

std::string LabelJoin::find(const std::string& id) const {
  return has(id) ? labels_.at(id_of(id)) : "";
}

std::string LabelJoin::label_of(const std::string& id, const Collector& collector) {
  if (!has(id) && !collector.options.skip_incomplete && collector.needs_labels()) {
    fail("'", id, "' is not in ", file_, "; add it, or leave out such samples with ",
         Hint{"skip_incomplete"});
  }
  unused_.erase(id_of(id));
  return find(id);
}

void LabelJoin::finish(Collector& collector) const {
  if (!unused_.empty()) {
    collector.note(Note::Type::warning, file_, " has ", unused_.size(),
                   " ids that the data lacks: ", listed(unused_, 10));
  }
}

std::optional<std::pair<Index, LabelJoin>> find_join(const TableHead& head,
                                                     const LabelTable& table) {
  std::optional<std::pair<Index, const LabelTable::Key*>> best;
  std::pair<bool, double> best_match{false, 0};
  for (const LabelTable::Key& key : table.keys) {
    std::set<std::string> ids;
    std::ranges::transform(key.cells, std::inserter(ids, ids.end()), id_of);
    for (Index j = 0; j < head.width() && 2 * ids.size() > key.cells.size(); ++j) {
      const std::string name = head.names.empty() ? "" : head.names[j];
      const bool same_name = !name.empty() && lower_case(name) == lower_case(key.name);
      if (!same_name && head.numeric[j] && (head.names.empty() ? j > 0 : !names_identifier(name))) {
        continue;
      }
      const Labels cells = head.values(j);
      const double share =
          static_cast<double>(std::ranges::count_if(
              cells, [&](const std::string& cell) { return ids.contains(id_of(cell)); })) /
          static_cast<double>(cells.size() + 1);
      // Under one name, ids that do not match are an error to report. Under two, they are no ids.
      const bool could_be_ids =
          same_name ? share > 0 || names_identifier(name) || !head.numeric[j]
                    : share > 0.4 && (!head.numeric[j] || distinct(cells) == std::ssize(cells));
      if (const std::pair match(same_name && names_identifier(name), share + 1);
          could_be_ids && match > best_match) {
        best_match = match;
        best = {j, &key};
      }
    }
  }
  return best ? std::optional(std::pair(best->first, LabelJoin(table, *best->second)))
              : std::nullopt;
}

} // namespace vicinal
