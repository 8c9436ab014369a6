// Tables whose samples do not lie in rows.
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "io/formats/header.hpp"
#include "io/formats/names.hpp"
#include "io/plan/sources.hpp"

#include <set>
#include <utility>

namespace vicinal {
namespace {

std::vector<Record> held_rows(const Grid& table) {
  std::vector<Record> rows;
  double bytes = 0;
  table.for_each([&](const Record& row) {
    require_memory(bytes += 80 * static_cast<double>(row.size()), "a table in this layout",
                   "save it as NPY, or with a sample in each row");
    rows.push_back(row.kept());
  });
  return rows;
}

/// pandas renames the second column called "a" to "a.1".
void restore_repeated_names(Labels& names) {
  std::map<std::string, int> seen;
  for (std::string& name : names) {
    const std::string stem = name.substr(0, name.rfind('.'));
    if (seen.contains(stem) && !parse_number(stem) && name == concat(stem, ".", seen[stem])) {
      name = stem;
    }
    ++seen[name];
  }
}

/// The lines above the samples. A name may stand over the copy of the axis before its spectrum.
std::vector<Labels> heading_lines(const Grid& grid, const TablePlan& plan, const Indices& samples) {
  std::vector<Labels> lines;
  const Indices& header = plan.outline.header;
  for (const Records next = grid.open(); lines.size() < header.size();) {
    const Record* row = next();
    if (row == nullptr) {
      fail("the plan's header is not in this file");
    }
    if (std::ranges::count(header, row->line) > 0) {
      Labels& cells = lines.emplace_back(names_on(*row, plan.outline.width));
      cells.resize(plan.outline.width);
      for (const Index j : samples) {
        if (j > 0 && cells[j].empty() && !cells[j - 1].empty() &&
            !std::ranges::binary_search(samples, j - 1) && !names_axis(cells[j - 1]) &&
            !plan.skipped_columns.empty()) {
          cells[j] = std::exchange(cells[j - 1], "");
        }
      }
      restore_repeated_names(cells);
    }
  }
  if (grid.is_tidy && !grid.names.empty()) {
    lines.push_back(grid.names);
  }
  return lines;
}

/// Each line above the samples becomes a column, which its first cell names. A corner that names
/// the axis now stands over the samples' names or labels.
Grid transposed(const Grid& grid, const Grid& table, const TablePlan& plan) {
  Indices samples = all_indices(table.width);
  std::erase_if(samples, [&](Index j) {
    return j + 1 == plan.axis || std::ranges::count(plan.skipped_columns, j + 1) > 0;
  });
  if (samples.empty()) {
    fail("no column holds a sample: every cell is empty, or text");
  }
  Grid turned{.description = table.description + ", and a sample in each column",
              .is_tidy = true,
              .rows = std::ssize(samples),
              .row_word = "column"};
  const auto rows = std::make_shared<std::vector<Record>>();
  const std::vector<Labels> lines = heading_lines(grid, plan, samples);
  for (const Labels& cells : lines) {
    const Labels own = take(cells, samples);
    const std::size_t distinct = std::set(own.begin(), own.end()).size();
    const std::string corner = plan.axis > 0 ? cells[plan.axis - 1] : "";
    const bool is_of_axis = corner.empty() || names_axis(corner) || distinct == 1 ||
                            (lines.size() == 1 && !names_label_column(corner));
    turned.axis_heading += is_of_axis ? corner + " " : "";
    turned.value_heading += distinct == 1 ? own[0] + " " : "";
    const bool is_taken =
        std::ranges::count(turned.names, "sample") + std::ranges::count(turned.names, "label") > 0;
    turned.names.push_back(!is_of_axis || (distinct == 1 && own.size() > 1) ? corner
                           : distinct == own.size()                         ? "sample"
                           : is_taken && corner.empty()                     ? ""
                                                                            : "label");
    rows->push_back(Record::of(cells, 0).kept());
  }
  for (Record& row : held_rows(table)) {
    turned.names.push_back(plan.axis > 0 ? row[plan.axis - 1].spelled()
                                         : std::to_string(rows->size() - lines.size() + 1));
    rows->push_back(std::move(row));
  }
  turned.width = std::ssize(*rows);
  turned.names.resize(plan.axis > 0 || !lines.empty() ? rows->size() : 0);
  turned.open = [=]() -> Records {
    return [=, next = std::size_t{0}, column = Record()]() mutable -> const Record* {
      if (next == samples.size()) {
        return nullptr;
      }
      column = {{}, samples[next++] + 1};
      for (const Record& row : *rows) {
        column.cells.push_back(row[column.line - 1]);
      }
      return &column;
    };
  };
  return turned;
}

/// The lines that agree in all the other columns are one sample, until a place comes again.
Grid pivoted(const Grid& table, const TablePlan& plan) {
  Indices others = all_indices(table.width);
  std::erase_if(others, [&](Index j) {
    return j + 1 == plan.axis || j + 1 == plan.values ||
           std::ranges::count(plan.skipped_columns, j + 1) > 0;
  });
  const auto lines = std::make_shared<const std::vector<Record>>(held_rows(table));
  Labels names = table.names.empty() ? Labels(others.size()) : take(table.names, others);
  std::map<std::string_view, Index> columns;
  std::map<Labels, std::size_t> latest;
  std::vector<Record> rows;
  for (const Record& line : *lines) {
    const auto [column, is_new] = columns.try_emplace(line[plan.axis - 1].text, names.size());
    names.resize(names.size() + (is_new ? 1 : 0), std::string(column->first));
    const auto [sample, is_first] = latest.try_emplace(take(line.texts(), others), rows.size());
    if (is_first || !rows[sample->second][column->second].empty()) {
      sample->second = rows.size();
      rows.push_back({take(line.cells, others), line.line});
    }
    if (rows.size() * columns.size() > 2 * lines->size()) {
      fail("this table has a line for each point, but its spectra do not share one axis; save "
           "each as a file, or give ",
           Hint{"layout", "rows"}, " if each line is a sample", Remedies{{{"layout", "rows"}}});
    }
    std::vector<GridCell>& cells = rows[sample->second].cells;
    cells.resize(std::max(cells.size(), names.size()));
    cells[column->second] = line[plan.values - 1];
  }
  for (Record& row : rows) {
    row.cells.resize(names.size());
  }
  Grid wide = Grid::of(std::move(rows), lines);
  wide.description = table.description + ", and a line for each point";
  wide.is_tidy = true;
  wide.width = std::ssize(names);
  wide.names = names;
  wide.axis_heading = table.names.empty() ? "" : table.names[plan.axis - 1];
  wide.value_heading = table.names.empty() ? "" : table.names[plan.values - 1];
  return wide;
}

} // namespace

Grid reshaped(const Grid& grid, const TablePlan& plan) {
  const Index width = plan.outline.width;
  const Index least = plan.layout == "points" ? 1 : 0;
  if (width < 1 || width > limits::features + 1 || (grid.is_tidy && width != grid.width) ||
      std::min(plan.axis, plan.values) < least || std::max(plan.axis, plan.values) > width ||
      (plan.layout != "rows" && plan.layout != "columns" && plan.layout != "points")) {
    fail("the plan's width or layout does not suit this table; write a plan for this file");
  }
  const Grid table = cut(grid, plan.outline, plan.layout == "rows" ? plan.rows : 0);
  return plan.layout == "columns"  ? transposed(grid, table, plan)
         : plan.layout == "points" ? pivoted(table, plan)
                                   : table;
}

} // namespace vicinal
