// Finds a table's width, decimal mark, title and header.
#include "base/fail.hpp"
#include "io/ingest/roles.hpp"
#include "io/ingest/table.hpp"

#include <algorithm>
#include <map>
#include <regex>

namespace vicinal {
namespace {

/// Judged on the later rows, which are past any title.
std::vector<bool> numeric_columns(std::span<const Record> rows) {
  rows = rows.subspan(std::min<std::size_t>(rows.size() / 2, 20));
  std::map<std::size_t, int> rows_of_width;
  for (const Record& row : rows) {
    ++rows_of_width[row.cells.size()];
  }
  const std::size_t width = std::ranges::max_element(rows_of_width, {}, [](const auto& entry) {
                              return std::pair(entry.second, entry.first);
                            })->first;
  std::vector<int> votes(width);
  for (const Record& row : rows) {
    for (std::size_t j = 0; j < width && row.cells.size() == width; ++j) {
      votes[j] += looks_like_number(row.cells[j]) ? 1 : means_missing(row.cells[j]) ? 0 : -1;
    }
  }
  std::vector<bool> numeric(width);
  std::transform(votes.begin(), votes.end(), numeric.begin(), [](int vote) { return vote >= 0; });
  return numeric;
}

bool looks_like_data(const Record& row, const std::vector<bool>& numeric) {
  int numbers = 0;
  int words = 0;
  bool only_padding = true; // as beside a title
  for (std::size_t j = 0; j < row.cells.size(); ++j) {
    const bool should_be_number = row.cells.size() != numeric.size() || numeric[j];
    only_padding = only_padding && (!should_be_number || row.cells[j].empty());
    numbers += looks_like_number(row.cells[j]) ? 1 : 0;
    words += should_be_number && !looks_like_number(row.cells[j]) && !means_missing(row.cells[j])
                 ? 1
                 : 0;
  }
  return row.cells.size() == numeric.size() ? numbers >= words && !only_padding : numbers > words;
}

/// A header of numbers shows by a column name among them, or by their order.
bool is_numeric_header(std::span<const Record> rows) {
  const Record& row = rows[0];
  const Record& next = rows[1];
  for (std::size_t j = 0; j < std::min(row.cells.size(), next.cells.size()); ++j) {
    if (row.cells[j].size() > 1 && !any_number(row.cells[j]) && names_label_column(row.cells[j]) &&
        !names_label_column(next.cells[j])) {
      return true;
    }
  }
  return is_scale(row) &&
         (!is_scale(next) || (rows.size() > 3 && std::ranges::none_of(rows.subspan(2), is_scale)));
}

/// Whether the first of the rows under a header gives units, types or a second axis.
bool describes_columns(std::span<const Record> rows, const std::vector<bool>& numeric) {
  if (rows.size() < 3) {
    return false;
  }
  const Labels& cells = rows.front().cells;
  Index words = 0;
  Index others = 0;
  for (std::size_t j = 0; j < std::min(cells.size(), numeric.size()); ++j) {
    const bool is_word =
        !looks_like_number(cells[j]) && !means_missing(cells[j]) && !cells[j].starts_with('#');
    words += numeric[j] && is_word ? 1 : 0;
    others += numeric[j] && !is_word && !cells[j].empty() ? 1 : 0;
    if (!numeric[j] && is_word && std::ranges::any_of(rows.subspan(1), [&](const Record& row) {
          return j < row.cells.size() && row.cells[j] == cells[j] && looks_like_data(row, numeric);
        })) {
      return false; // it has a label, as a sample does
    }
  }
  return (words > 0 && others == 0) ||
         (is_scale(rows.front()) && std::ranges::none_of(rows.subspan(1), is_scale));
}

/// As the third line of Orange's .tab files does.
bool gives_roles(const Record& row) {
  return std::ranges::all_of(row.cells, [](const std::string& cell) {
    return cell.empty() || cell == "class" || cell == "meta" || cell == "ignore" ||
           cell.find('=') != std::string::npos;
  });
}

/// Orange may also write a role and a type before a name, as in "mC#mass".
void take_roles_from_names(Labels& names, Labels& roles) {
  static const std::regex flags("([cmi]?)[CDST]?#");
  static const std::map<std::string, std::string> words{
      {"", ""}, {"c", "class"}, {"m", "meta"}, {"i", "ignore"}};
  for (std::size_t j = 0; j < names.size(); ++j) {
    const std::size_t end = names[j].find('#') + 1;
    const std::string start = names[j].substr(0, end);
    if (std::smatch match;
        end > 1 && end < names[j].size() && end <= 3 && std::regex_match(start, match, flags)) {
      roles[j] = words.at(match.str(1));
      names[j].erase(0, end);
    }
  }
}

using Rows = std::vector<Record>::iterator;

/// Among the rows above the data: one that names the label, else the first of the right width.
Rows find_header(Rows first, Rows data, Index width) {
  const auto rank = [&](const Record& row) {
    const Index surplus = std::abs(std::ssize(row.cells) - width);
    const Index filled = std::ssize(row.cells) - std::ranges::count(row.cells, "");
    if (surplus > 1 || filled < std::max(width - 2, std::min<Index>(width, 2))) {
      return 0;
    }
    return gives_roles(row)                                     ? 0
           : std::ranges::any_of(row.cells, names_label_column) ? 3
           : surplus == 0                                       ? 2
                                                                : 1;
  };
  const auto best = std::ranges::max_element(first, data, {}, rank);
  return best != data && rank(*best) > 0 ? best : data;
}

char decimal_mark(const std::vector<Record>& rows, char separator) {
  const Record* doubtful = nullptr;
  for (const Record& row : rows) {
    for (const std::string& cell : row.cells) {
      if (const std::size_t comma = cell.find(',');
          comma != std::string::npos && parse_number(cell, ',')) {
        if (separator == ';' || cell.size() - comma != 4 || cell.starts_with("0,")) {
          return ',';
        }
        doubtful = doubtful != nullptr ? doubtful : &row;
      }
    }
  }
  if (doubtful != nullptr) {
    fail("line ", doubtful->line,
         " has a number such as 1,234, whose comma could mark decimals or thousands; save the "
         "numbers as 1.234 or 1234");
  }
  return '.';
}

std::vector<Record> first_rows(const TableSource& source) {
  std::vector<Record> rows;
  for (std::size_t cells = 0; rows.size() < 2000 && (cells < 1'000'000 || rows.size() < 8);
       cells += rows.back().cells.size()) {
    auto record = source.next();
    if (!record) {
      break;
    }
    rows.push_back(std::move(*record));
  }
  if (rows.empty()) {
    fail("there are no rows");
  }
  return rows;
}

} // namespace

bool is_scale(const Record& row) {
  std::vector<double> values;
  Labels texts;
  for (const std::string& cell : row.cells) {
    if (const auto number = any_number(cell)) {
      values.push_back(*number);
      texts.push_back(cell);
    }
  }
  if (Axis sorted = values; std::ranges::is_sorted(texts)) { // as a pivot on text leaves an axis
    std::ranges::sort(sorted);
    values = is_axis(sorted) ? sorted : values;
  }
  const bool rises = std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
  const bool falls = std::ranges::adjacent_find(values, std::less_equal()) == values.end();
  const bool counts = values.size() >= 4 && rises && values[0] == 0 &&
                      std::ranges::count(row.cells, std::to_string(values.size() - 1)) > 0 &&
                      values.back() == static_cast<double>(values.size() - 1);
  return counts || (values.size() >= 12 && (rises || falls));
}

TableHead::TableHead(const TableSource& source, Collector& collector) : rows(first_rows(source)) {
  const Index declared = source.has_header && rows.size() > 1 ? 1 : 0;
  numeric = numeric_columns(std::span(rows).subspan(declared));
  const std::string header = source.has_header ? "yes" : collector.options.header;
  auto data = std::find_if(rows.begin() + declared, rows.end(),
                           [&](const Record& row) { return looks_like_data(row, numeric); });
  if (data == rows.end() || std::ranges::count(numeric, true) == 0) {
    fail("there are no rows of numbers; a table needs a sample in each row, with commas, "
         "semicolons or tabs between its values");
  }

  auto named = declared > 0 ? rows.begin() : find_header(rows.begin(), data, width());
  if (named == data && header != "no" && data + 1 != rows.end() &&
      (header == "yes" || is_numeric_header({data, rows.end()}))) {
    ++data;
  }
  if (named != data && header == "no") {
    data = named;
  } else if (named != data) {
    data = named + 1; // whatever follows a header must be data
    names = named->cells;
    names[0] = trimmed(std::string_view(names[0]).substr(
        names[0].starts_with("# ") ? 2 : 0)); // as NumPy writes it
    // R leaves out the name of its row names, unless the rows only end with a separator.
    names.insert(std::ssize(names) < width() && !data->cells.back().empty() ? names.begin()
                                                                            : names.end(),
                 std::ssize(names) < width() ? 1 : 0, "");
    if (std::ssize(names) > width() && !names.back().empty()) {
      fail("the header on line ", named->line, " has ", names.size(), " cells, but the rows have ",
           width());
    }
    names.resize(width());
    collector.note(Note::Type::detail, "header: line ", named->line);
  }
  for (auto above = rows.begin(); above != (names.empty() ? data : named); ++above) {
    collector.plan.skip_line(*above, width(), Message("of text above the data"));
  }
  for (; !names.empty() && data + 1 < rows.end() &&
         (gives_roles(*data) || describes_columns({data, rows.end()}, numeric));
       ++data) {
    if (is_scale(*data)) {
      collector.plan.skip("line", concat(data->line), Message("describing the columns"));
    } else {
      collector.plan.skip_line(*data, width(), Message("describing the columns"));
    }
    roles = gives_roles(*data) ? data->cells : roles;
  }
  roles.resize(width());
  take_roles_from_names(names, roles);
  rows.erase(rows.begin(), data);
  decimal = decimal_mark(rows, source.separator);
}

std::string TableHead::describe(Index column) const {
  return names.empty() || names[column].empty()
             ? concat("column ", column + 1)
             : concat("'", names[column], "' (column ", column + 1, ")");
}

Labels TableHead::values(Index column) const {
  Labels cells;
  for (const Record& row : rows) {
    if (column < std::ssize(row.cells) && !means_missing(row.cells[column])) {
      cells.push_back(row.cells[column]);
    }
  }
  return cells;
}

} // namespace vicinal
