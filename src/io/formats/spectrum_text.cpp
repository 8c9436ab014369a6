// Spectra as columns of text.
#include "base/fail.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/spectrum.hpp"
#include "vicinal/limits.hpp"

#include <map>
#include <regex>
#include <set>
#include <utility>

namespace vicinal {
namespace {

/// Fewer lines of numbers in a row are part of a header.
constexpr std::size_t shortest_run = 6;
constexpr std::size_t most_columns = 8;
constexpr std::size_t widest_line = 2000;

Labels filled_cells(std::string_view line, char separator) {
  Labels cells = cells_of(std::string(line.substr(0, widest_line)), separator);
  while (cells.size() > 2 && cells.back().empty()) {
    cells.pop_back();
  }
  return cells;
}

/// Empty unless the line is a few numbers.
Labels numbers_on(std::string_view line) {
  for (const char separator : {';', '\t', '|', ' ', ','}) {
    Labels cells = line.find(separator) < widest_line ? filled_cells(line, separator) : Labels();
    if (cells.size() > 1 && cells.size() <= most_columns && !means_missing(cells[0]) &&
        std::ranges::all_of(cells, [](const std::string& cell) {
          return (looks_like_number(cell) || means_missing(cell)) && !cell.ends_with(',') &&
                 !cell.starts_with(',');
        })) {
      return cells;
    }
  }
  return {};
}

bool is_remark(std::string_view line) {
  return line.find_first_not_of(" \t,;\"") == std::string_view::npos ||
         line.find_first_of("#%;!") == 0 || line.starts_with("//");
}

/// Lines of numbers in a row, with the text about them.
struct Block {
  /// The last lines of text above them, the nearest first.
  Labels headers = {};
  std::vector<Record> rows = {};
  /// The other lines that begin with a number, with only that.
  std::vector<std::pair<Index, double>> strays = {};
  /// What lines such as "XUNITS 1/CM" say.
  std::string axis_units = {};
  std::string value_units = {};

  void add_header(std::string_view text) {
    constexpr std::size_t most_headers = 2; // of names, and of units
    headers.emplace(headers.begin(),
                    text.substr(std::min(text.find_first_not_of("#% "), text.size())));
    headers.resize(std::min(headers.size(), most_headers));
    static const std::regex units(R"(^\W*([xy])[-_ ]?(axis)?[-_ ]?units?(.*))", std::regex::icase);
    const std::string start = headers.front().substr(0, 80);
    if (std::smatch match; std::regex_search(start, match, units)) {
      (lower_case(match.str(1)) == "x" ? axis_units : value_units) = match.str(3);
    }
  }

  void add_stray(Index line, std::string_view text) {
    for (const std::string_view ends : {";\t| ", ","}) {
      if (const std::size_t end = text.find_first_of(ends); end != std::string_view::npos) {
        if (const auto first = any_number(text.substr(0, end))) {
          strays.emplace_back(line, *first);
        }
      }
    }
  }

  void start_again() {
    for (const Record& row : std::exchange(rows, {})) {
      strays.emplace_back(row.line, any_number(row.cells[0]).value_or(NAN));
    }
  }
};

/// A workbook's rows are lines with tabs. Only a small one may be a spectrum.
std::function<std::optional<std::string>()> lines_of(const fs::path& path) {
  const std::string start = ByteSource(path).read(16);
  if (!is_zip(start)) {
    return [lines = LineReader(path, true)]() mutable { return lines.next(); };
  }
  Records rows = records_of({});
  try {
    rows = fs::file_size(path) < 500'000 && is_xlsx(start, path) ? open_xlsx(path, "").next : rows;
  } catch (const Error&) { // it comes up again if the file is read as a table
  }
  return [rows]() -> std::optional<std::string> {
    const auto row = rows();
    std::string line;
    for (const std::string& cell : row ? row->cells : Labels()) {
      line += cell + '\t';
    }
    return row ? std::optional(line) : std::nullopt;
  };
}

[[noreturn]] void breaks_columns(Index line) {
  fail("line ", line,
       " breaks the columns of numbers; mend or delete it, and keep one spectrum in each file");
}

/// The file's one long block. Reading stops once that has `enough` lines.
Block find_block(const fs::path& path, std::size_t enough) {
  constexpr Index longest_header = 1000;
  constexpr Index longest_wide_header = 20;
  const auto next = lines_of(path);
  Block block;
  Index number = 1;
  Index broken_at = 0;
  std::size_t beyond = 0;
  for (auto line = next();
       line && block.rows.size() < enough && (!block.rows.empty() || number < longest_header);
       line = next(), ++number) {
    const std::string_view text = trimmed(*line);
    if (text.size() > widest_line && block.rows.empty() && number > longest_wide_header) {
      break;
    }
    Labels cells = numbers_on(text);
    const bool fits =
        !cells.empty() && (block.rows.empty() || cells.size() == block.rows[0].cells.size());
    if (broken_at > 0 && fits && ++beyond > 1) {
      breaks_columns(broken_at);
    }
    if (broken_at == 0 && fits) {
      block.rows.push_back({std::move(cells), number});
    } else if (block.rows.size() >= shortest_run) {
      broken_at = broken_at > 0 || is_remark(text) ? broken_at : number;
      if (fits) {
        block.strays.emplace_back(number, any_number(cells[0]).value_or(NAN));
      } else {
        block.add_stray(number, text);
      }
    } else if (!cells.empty()) {
      block.start_again();
      block.rows = {{cells, number}};
    } else if (text.find_first_not_of(" \t,;") != std::string_view::npos) {
      block.start_again();
      block.add_stray(number, text);
      block.add_header(text);
    }
  }
  return block;
}

/// No line is a title or a footer if its first number goes on with the axis.
void refuse_lost_points(const Block& block, const Axis& axis) {
  constexpr double most_steps = 3.5;
  for (const auto& [line, place] : block.strays) {
    const bool is_above = line < block.rows.front().line;
    const double end = is_above ? axis.front() : axis.back();
    const double step = end - axis[is_above ? 1 : axis.size() - 2];
    if (const double steps = (place - end) / step;
        std::isnan(place) || (steps > 0 && steps < most_steps)) {
      breaks_columns(is_above ? block.rows.front().line - 1 : line);
    }
  }
}

/// Each column's name, followed by its unit if that has a line of its own. Empty if there are none.
Labels column_names(const Block& block, std::size_t width) {
  Labels names;
  for (const std::string& header : block.headers) {
    const bool are_units = std::ranges::all_of(
        names, [](const std::string& name) { return name.find_first_of("[(") == 0; });
    Labels own;
    for (const char separator : {' ', ',', '|', '\t', ';'}) {
      Labels cells = filled_cells(header, separator);
      std::erase(cells, "");
      own = cells.size() == width ? cells : own;
    }
    if (own.empty() || !are_units) {
      break;
    }
    for (std::size_t j = 0; j < width; ++j) {
      own[j].erase(0, own[j].find_first_not_of('#'));
      own[j] += names.empty() ? "" : " " + names[j];
    }
    names = own;
  }
  return names;
}

/// The columns of the places and of the values.
std::pair<Index, Index> choose_columns(const Labels& names, Index width,
                                       const std::string& wanted) {
  const auto first = [&](const auto& test) {
    return std::find_if(names.begin(), names.end(), test) - names.begin();
  };
  const auto called = [&](const char* pattern) {
    return first([expression = std::regex(pattern, std::regex::icase)](const std::string& name) {
      return std::regex_search(name, expression);
    });
  };
  const Index none = std::ssize(names);
  Index places = called("wavenumber|shift|cm-1");
  places = places < none ? places : called("^wave");
  places = places < none ? places : first(names_axis);
  places = places < none ? places : 0;
  if (!wanted.empty()) {
    const Index exact =
        first([&](const std::string& name) { return lower_case(name) == lower_case(wanted); });
    const Index named = exact < none ? exact : first([&](const std::string& name) {
      return lower_case(std::string(trimmed(name.substr(0, name.find_first_of("[("))))) ==
             lower_case(wanted);
    });
    const double number =
        named < none ? static_cast<double>(named + 1) : parse_number(wanted).value_or(0);
    if (!(number >= 1 && number <= static_cast<double>(width))) {
      fail(Hint{"variable", wanted}, ": there is no such column",
           names.empty() ? "" : "; the columns are " + listed(names));
    }
    return {places, static_cast<Index>(number) - 1};
  }
  const Index values = width == 2
                           ? 1 - places
                           : called("^(processed|intensit|absorb|transmit|reflect|counts|signal)");
  if (width > 2 && (values == none || std::ranges::count(names, names[values]) > 1 ||
                    !names_axis(names[places]))) {
    fail("there are ", width,
         " columns, and no name tells which is the spectrum; give its number as ",
         Hint{"variable"});
  }
  return {places, values};
}

/// Without values, and with what the block says of those two columns.
Spectra plan_of(const Block& block, const Labels& names, Index places, Index values) {
  Spectra plan{{}, 0, {}};
  if (names.size() > 2) {
    plan.choice = concat("'", names[values], "' against '", names[places], "'");
  }
  for (Index j = 0; j < std::ssize(names); ++j) {
    if (const std::string name = lower_case(names[j]);
        j != places && j != values && name != "x" && name != "y") {
      plan.skipped.emplace_back("column", names[j]);
    }
  }
  const std::string whole =
      !block.headers.empty() && names_axis(block.headers[0]) ? block.headers[0] : "";
  const bool are_headings = !names.empty() && std::ranges::none_of(names, looks_like_number);
  plan.axis_heading = block.axis_units + " " + (are_headings ? names[places] : whole);
  plan.value_heading = block.value_units + " " + (are_headings ? names[values] : whole);
  return plan;
}

/// Reads the numbers of one file, which must agree on their decimal mark.
class NumberReader {
public:
  double operator()(const Record& row, Index column) {
    const std::string& cell = row.cells[column];
    const auto number = any_number(cell);
    const std::size_t mark = cell.find_first_of(".,");
    if ((!number && !means_missing(cell)) ||
        (mark != std::string::npos &&
         std::exchange(mark_, cell[mark]) == (cell[mark] == '.' ? ',' : '.'))) {
      fail("line ", row.line, " has '", cell.substr(0, 40), "', ",
           looks_like_number(cell)
               ? "whose point, comma or blank could mark thousands; save the numbers as 1234.5"
               : "which is no number");
    }
    if (mark == std::string::npos) {
      with_whole_.insert(number ? column : -1);
    } else if (const std::size_t digits = cell.find_first_of("123456789");
               cell[mark] == ',' && digits < mark && mark - digits <= 3 &&
               cell.size() - mark == 4) {
      with_doubt_.emplace(column, row.line);
    } else {
      is_sure_ = true;
    }
    return number.value_or(NAN);
  }

  /// Throws if a column has both 939 and 1,065, and nothing shows that commas mark decimals.
  void check() const {
    for (const auto& [column, line] : with_doubt_) {
      if (!is_sure_ && with_whole_.contains(column)) {
        fail("line ", line,
             " has a number such as 1,234, whose comma could mark decimals or thousands; save the "
             "numbers as 1.234 or 1234");
      }
    }
  }

private:
  std::set<Index> with_whole_;
  std::map<Index, Index> with_doubt_; // the first such line of each column
  bool is_sure_ = false;
  char mark_ = 0;
};

/// The lines of a wide map, past its remarks.
Records lines_of_map(const fs::path& path) {
  return [lines = LineReader(path, true)]() mutable -> std::optional<Record> {
    while (auto line = lines.next()) {
      if (!is_remark(*line)) {
        line->erase(line->find_last_not_of(" \t") + 1);
        return Record{cells_of(std::move(*line), '\t'), lines.number()};
      }
    }
    return {};
  };
}

} // namespace

bool is_wide_map(const fs::path& path) {
  constexpr std::size_t fewest_cells = 6;
  if (ByteSource(path).read(Index{1} << 14).find('\t') == std::string::npos) {
    return false;
  }
  const Records next = lines_of_map(path);
  const Labels top = next().value_or(Record{}).cells;
  if (top.size() < fewest_cells || !top[0].empty() || !top[1].empty() ||
      !std::all_of(top.begin() + 2, top.end(), looks_like_number)) {
    return false;
  }
  const Labels first = next().value_or(Record{}).cells;
  return first.size() == top.size() && std::ranges::all_of(first, looks_like_number);
}

Spectra read_wide_map(const fs::path& path) {
  const Records next = lines_of_map(path);
  NumberReader number;
  const Record top = next().value();
  const auto numbers_in = [&](const Record& row) {
    if (row.cells.size() != top.cells.size()) {
      breaks_columns(row.line);
    }
    std::vector<double> values;
    for (const Index j : all_indices(std::ssize(row.cells))) {
      values.push_back(number(row, j));
    }
    return values;
  };
  const std::vector<double> axis = numbers_in(top);
  const auto rows = std::make_shared<std::vector<std::vector<double>>>();
  while (const auto row = next()) {
    rows->push_back(numbers_in(*row));
  }
  number.check();
  return {
      .axis = {axis.begin() + 2, axis.end()},
      .count = std::ssize(*rows),
      .values = [rows](Index k) { return std::vector((*rows)[k].begin() + 2, (*rows)[k].end()); },
      .place = [rows](Index k) { return Place{(*rows)[k][0], (*rows)[k][1]}; }};
}

Index columns_of_numbers(const fs::path& path) {
  const Block block = find_block(path, shortest_run);
  return block.rows.size() >= shortest_run ? std::ssize(block.rows[0].cells) : 0;
}

std::vector<Spectra> read_columns(const fs::path& path, const std::string& column) {
  constexpr Index most_lines = 20'000'000; // a map has many spectra
  const Block block = find_block(path, most_lines + 1);
  if (std::ssize(block.rows) > most_lines) {
    fail("the file is past the limit of ", most_lines, " points; split it");
  }
  const std::size_t width = block.rows.empty() ? 2 : block.rows[0].cells.size();
  const Labels names = column_names(block, width);
  const auto [places, values] = choose_columns(names, static_cast<Index>(width), column);
  const auto column_called = [&, places = places](const char* name) {
    const Index j = std::ranges::find(names, name, lower_case) - names.begin();
    return j < std::ssize(names) && j != places ? std::optional(j) : std::nullopt;
  };
  const auto x = column_called("x");
  const auto y = column_called("y");
  const Spectra plan = plan_of(block, names, places, values);
  NumberReader number;
  std::vector<Spectra> all;
  auto row = block.rows.begin();
  do {
    const auto first = row;
    Trace trace{{}, {}, plan.axis_heading, plan.value_heading};
    for (; row != block.rows.end() &&
           (!x || !y || (row->cells[*x] == first->cells[*x] && row->cells[*y] == first->cells[*y]));
         ++row) {
      trace.axis.push_back(number(*row, places));
      trace.values.push_back(number(*row, values));
    }
    number.check();
    trace.tidy();
    Spectra& own = all.emplace_back(Spectra::of(std::move(trace)));
    if (x && y) {
      own.place = [place = Place{number(*first, *x), number(*first, *y)}](Index) { return place; };
    }
  } while (row != block.rows.end());
  if (places == 0) {
    refuse_lost_points(block, all.front().axis);
  }
  all.front().choice = plan.choice;
  all.front().skipped = plan.skipped;
  return all;
}

} // namespace vicinal
