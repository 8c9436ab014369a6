// Tables that have a sample in each column.
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "io/ingest/roles.hpp"
#include "io/ingest/spectra.hpp"
#include "io/ingest/table.hpp"

#include <algorithm>
#include <set>

namespace vicinal {
namespace {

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

/// Instruments write an axis beside each spectrum, or the dark and the lamp beside the sample.
void refuse_non_samples(const std::vector<Record>& columns) {
  const Labels& axis = columns.front().cells;
  const auto middle = std::ssize(axis) / 2;
  for (const auto& column : std::span(columns).subspan(1)) {
    const Labels& cells = column.cells;
    if ((names_axis(cells[0]) && cells[0] == axis[0]) ||
        (middle >= 12 && std::equal(axis.begin() + middle, axis.end(), cells.begin() + middle))) {
      fail("column ", column.line,
           " is another axis; keep one axis and a column for each spectrum, or save each spectrum "
           "as a file");
    }
  }
  const auto has = [&](const char* name) {
    return std::ranges::any_of(
        columns, [&](const Record& column) { return lower_case(column.cells[0]) == name; });
  };
  if (has("dark") && has("reference")) {
    fail("the dark and the reference are no samples; give the number of the spectrum's column as ",
         Hint{"variable"});
  }
}

/// Some instruments repeat one axis before each spectrum, with the spectrum's name above it.
/// Returns what the axis and the values are called.
std::string drop_repeated_axes(std::vector<Record>& columns, Plan& plan) {
  const Labels first = columns.front().cells;
  if (columns.size() < 4 || columns.size() % 2 == 1 || first.size() < 14 ||
      !is_scale({Labels(first.begin() + 2, first.end()), 0})) {
    return {};
  }
  const Index heading = names_axis(first[1]) ? 1 : 0;
  for (std::size_t j = 2; j < columns.size(); j += 2) {
    if (!std::equal(first.begin() + heading, first.end(), columns[j].cells.begin() + heading)) {
      return {};
    }
  }
  std::string units = first[heading] + " " + columns[1].cells[heading];
  std::vector<Record> kept{columns.front()};
  for (std::size_t j = 0; j < columns.size(); j += 2) {
    plan.assign(Role::axis, "column", concat(columns[j].line));
    Labels& cells = kept.emplace_back(columns[j + 1]).cells;
    cells[heading] = cells[0].empty() ? columns[j].cells[0] : cells[0];
  }
  for (Record& column : kept) {
    column.cells.erase(column.cells.begin(), column.cells.begin() + heading);
  }
  columns = std::move(kept);
  return units;
}

/// Takes off the titles above the table, and the instrument's settings below it.
void trim_text(std::vector<Record>& rows, Plan& plan) {
  const std::size_t widest =
      std::ranges::max(rows, {}, [](const Record& row) { return row.cells.size(); }).cells.size();
  while (2 * rows.back().cells.size() < widest && !place_in(rows.back().cells[0])) {
    plan.skip_line(rows.back(), static_cast<Index>(widest), Message("of text below the data"));
    rows.pop_back();
  }
  const std::size_t width = rows.back().cells.size();
  const auto is_title = [&](const Record& row) {
    return row.cells.size() + 1 < width ||
           (width > 2 && row.cells.size() - std::ranges::count(row.cells, "") < 2);
  };
  const auto top = std::find_if_not(rows.begin(), rows.end() - 1, is_title);
  std::for_each(rows.begin(), top, [&](const Record& row) {
    plan.skip_line(row, static_cast<Index>(width), Message("of text above the data"));
  });
  rows.erase(rows.begin(), top);
}

/// Of several lines above the spectra, the one that heads the axis has their names or labels. It
/// goes first. Returns the others, but for one that is named as labels are.
Indices raise_last_header(std::vector<Record>& rows) {
  const auto first = std::ranges::find_if(
      rows, [](const Record& row) { return place_in(row.cells[0]).has_value(); });
  const Index count = first - rows.begin();
  const auto is_described = [](const Record& row) {
    return !row.cells[0].empty() && !names_axis(row.cells[0]);
  };
  if (count < 2 || first == rows.end() || !names_axis(first[-1].cells[0]) ||
      std::ranges::count_if(first[-1].cells, names_axis) > 1 ||
      !std::all_of(rows.begin(), first - 1, is_described)) {
    return {};
  }
  std::rotate(rows.begin(), first - 1, first);
  Indices others = all_indices(count);
  std::erase_if(others, [&](Index k) { return k == 0 || names_label_column(rows[k].cells[0]); });
  return others;
}

} // namespace

TableSource transposed(const TableSource& source, Plan& plan) {
  std::vector<Record> rows;
  double bytes = 0;
  while (auto row = source.next()) {
    require_memory(bytes += 80 * static_cast<double>(row->cells.size()),
                   "a table with samples in columns",
                   "save it as NPY, or with a sample in each row");
    rows.push_back(std::move(*row));
  }
  if (rows.empty()) {
    fail("there are no rows");
  }
  trim_text(rows, plan);
  const std::size_t width = rows.back().cells.size();
  if (Labels& top = rows.front().cells;
      top.size() + 1 == width) { // R leaves out the name of its row names
    top.insert(top.begin(), "");
  }
  const Indices remarks = raise_last_header(rows);
  restore_repeated_names(rows.front().cells);

  std::vector<Record> columns(width);
  for (Record& row : rows) {
    if (row.cells.size() != width) {
      fail("line ", row.line, " has ", row.cells.size(), " cells, but the other rows have ", width,
           "; mend or delete it");
    }
    for (std::size_t j = 0; j < width; ++j) {
      columns[j].cells.push_back(std::move(row.cells[j]));
      columns[j].line = static_cast<Index>(j + 1);
    }
  }
  std::erase_if(columns, [](const Record& column) {
    return std::ranges::all_of(column.cells, &std::string::empty);
  });
  if (columns.empty()) {
    fail("every cell is empty");
  }
  const std::string units = drop_repeated_axes(columns, plan);
  const auto is_text = [](const std::string& cell) {
    return !means_missing(cell) && !looks_like_number(cell);
  };
  const auto names_features = [&](const Record& column) {
    return is_text(column.cells.back()) ||
           is_scale({Labels(column.cells.begin() + 1, column.cells.end()), 0});
  };
  const bool numbers_the_rows = columns.size() > 2 && columns[0].cells[0].empty() &&
                                names_features(columns[0]) && names_features(columns[1]);
  columns.erase(columns.begin(), columns.begin() + (numbers_the_rows ? 1 : 0));
  const bool has_header = names_features(columns.front());
  if (has_header) {
    refuse_non_samples(columns);
  }
  const std::string corner = has_header ? columns[0].cells[0] : "";
  // The corner names the axis, but now stands over the samples' names.
  if (has_header && (columns[0].cells[0].empty() || is_text(columns[0].cells[0])) &&
      !(is_text(columns[0].cells.back()) && columns.size() > 1 && !columns[0].cells[0].empty() &&
        !is_text(columns[1].cells[0]))) {
    std::set<std::string> names;
    std::ranges::transform(columns, std::inserter(names, names.end()),
                           [](const Record& column) { return column.cells[0]; });
    columns[0].cells[0] = names.size() == columns.size() ? "sample" : "label";
  }
  return {.next = records_of(std::move(columns)),
          .description = source.description + ", and a sample in each column",
          .separator = source.separator,
          .has_header = has_header,
          .axis_heading = units.empty() ? corner : units,
          .remarks = remarks};
}

bool has_axis_down_its_side(TableSource& source, const ReadOptions& options) {
  constexpr std::size_t enough = 32;
  std::vector<Record> top;
  for (std::optional<Record> row; top.size() < enough + 8 && (row = source.next());) {
    top.push_back(std::move(*row));
  }
  const auto is_number = [](const std::string& cell) {
    return looks_like_number(cell) || means_missing(cell);
  };
  const auto header = std::find_if(top.rbegin(), top.rend(), [&](const Record& row) {
    return !std::ranges::all_of(row.cells, is_number);
  });
  const Labels names = header != top.rend() ? header->cells : Labels();
  const std::size_t side =
      names.size() > 2 && names[0].empty() && names_axis(names[1]) ? 1 : 0; // past pandas' index
  Labels places;
  std::transform(header.base(), top.end(), std::back_inserter(places),
                 [&](const Record& row) { return side < row.cells.size() ? row.cells[side] : ""; });
  const bool too_narrow =
      options.expected && !options.expected->schema.axis.empty() && !top.empty() &&
      std::ssize(top.back().cells) < (names.empty() ? options.expected->features : 12);
  const bool found =
      places.size() >= enough && !axis_in(places).empty() &&
      (too_narrow ||
       (!names.empty() && names_axis(names[side]) && lower_case(names[side]) != "x" &&
        std::ranges::none_of(names, names_label_column) &&
        (options.labels.empty() || options.labels == "none" || fs::exists(options.labels))));
  source.next = [again = records_of(std::move(top)), rest = source.next] {
    auto row = again();
    return row ? row : rest();
  };
  return found;
}

} // namespace vicinal
