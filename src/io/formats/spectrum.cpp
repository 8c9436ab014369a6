// Spectra as columns of text.
#include "io/formats/spectrum.hpp"

#include "base/fail.hpp"
#include "io/formats/formats.hpp"
#include "vicinal/limits.hpp"

#include <regex>
#include <set>

namespace vicinal {
namespace {

using Cells = std::vector<std::string>;

/// Fewer lines of numbers in a row are part of a header.
constexpr std::size_t shortest_run = 6;
constexpr std::size_t most_columns = 8;

Cells split_at(std::string_view line, std::string_view separators) {
  Cells cells;
  for (std::size_t at = 0; at <= line.size() && cells.size() <= 4 * most_columns;) {
    const std::size_t end = std::min(line.find_first_of(separators, at), line.size());
    std::string quoted(line.substr(at, end - at));
    std::erase(quoted, '"');
    const std::string cell(trimmed(quoted));
    if (!cell.empty() || separators != " ") {
      cells.push_back(cell);
    }
    at = end + 1;
  }
  while (cells.size() > 2 && cells.back().empty()) {
    cells.pop_back();
  }
  return cells;
}

bool is_value(const std::string& cell) {
  return parse_number(cell) || parse_number(cell, ',') || means_missing(cell);
}

/// Empty unless the line is a few numbers.
Cells numbers_on(std::string_view line) {
  for (const char* separator : {";", "\t", "|", " ", ","}) {
    Cells cells = split_at(line, separator);
    if (cells.size() > 1 && cells.size() <= most_columns && !means_missing(cells[0]) &&
        std::ranges::all_of(cells, [](const std::string& cell) {
          return is_value(cell) && !cell.ends_with(',') && !cell.starts_with(',');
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

/// Lines of numbers in a row, with the line of text above them.
struct Block {
  std::string header;
  std::vector<Cells> rows = {};
  /// What lines such as "XUNITS 1/CM" say.
  std::string axis_units = {};
  std::string value_units = {};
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
    for (const std::string& cell : row ? row->cells : Cells()) {
      line += cell + '\t';
    }
    return row ? std::optional(line) : std::nullopt;
  };
}

/// The file's one long block. Reading stops once that has `enough` lines.
Block find_block(const fs::path& path, std::size_t enough) {
  const auto next = lines_of(path);
  Block block;
  Index number = 1;
  Index broken_at = 0;
  std::size_t beyond = 0;
  for (auto line = next();
       line && block.rows.size() < enough && (!block.rows.empty() || number < 1000);
       line = next(), ++number) {
    const std::string_view text = trimmed(*line);
    if (text.size() > 2000 && block.rows.empty() && number > 20) {
      break;
    } // a wide table
    Cells cells = numbers_on(text);
    const bool fits =
        !cells.empty() && (block.rows.empty() || cells.size() == block.rows[0].size());
    if (broken_at > 0) {
      if (fits && ++beyond > 1) {
        fail("line ", broken_at,
             " breaks the columns of numbers; mend or delete it, and keep one spectrum in each "
             "file");
      }
    } else if (fits) {
      block.rows.push_back(std::move(cells));
    } else if (block.rows.size() >= shortest_run) {
      broken_at = is_remark(text) ? 0 : number;
    } else if (!cells.empty()) {
      block.rows = {cells};
    } else if (text.find_first_not_of(" \t,;") != std::string_view::npos) {
      block.header = text.substr(std::min(text.find_first_not_of("#% "), text.size()));
      block.rows.clear();
      static const std::regex units(R"(^\W*([xy])[-_ ]?(axis)?[-_ ]?units?(.*))",
                                    std::regex::icase);
      const std::string start = block.header.substr(0, 80);
      if (std::smatch match; std::regex_search(start, match, units)) {
        (lower_case(match.str(1)) == "x" ? block.axis_units : block.value_units) = match.str(3);
      }
    }
  }
  return block;
}

/// The columns of the places and of the values.
std::pair<Index, Index> choose_columns(const Cells& names, Index width, const std::string& wanted) {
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
    const Index named =
        first([&](const std::string& name) { return lower_case(name) == lower_case(wanted); });
    const double number =
        named < none ? static_cast<double>(named + 1) : parse_number(wanted).value_or(0);
    if (!(number >= 1 && number <= static_cast<double>(width))) {
      fail(Hint{"variable", wanted}, ": there is no such column");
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

/// A trace without points, with what the block says of those two columns.
Trace blank_trace(const Block& block, const Cells& names, Index places, Index values) {
  Trace trace;
  if (names.size() > 2) {
    trace.choice = concat("'", names[values], "' against '", names[places], "'");
  }
  for (Index j = 0; j < std::ssize(names); ++j) {
    if (const std::string name = lower_case(names[j]);
        j != places && j != values && name != "x" && name != "y") {
      trace.skipped.emplace_back("column", names[j]);
    }
  }
  const std::string whole = names_axis(block.header) ? block.header : "";
  const bool are_headings = !names.empty() && std::ranges::none_of(names, is_value);
  trace.axis_heading = block.axis_units + " " + (are_headings ? names[places] : whole);
  trace.value_heading = block.value_units + " " + (are_headings ? names[values] : whole);
  return trace;
}

} // namespace

void Trace::tidy() {
  Trace kept = *this;
  kept.axis.clear();
  kept.values.clear();
  double joined = 1;
  for (std::size_t j = 0; j < axis.size(); ++j) {
    if (std::isnan(axis[j]) || std::isnan(values[j])) {
      continue;
    }
    if (!std::isfinite(axis[j]) || !std::isfinite(static_cast<float>(values[j]))) {
      fail("point ", j + 1, " is infinite or too large; mend or delete it");
    }
    if (!kept.axis.empty() && axis[j] == kept.axis.back()) {
      kept.values.back() += (values[j] - kept.values.back()) / ++joined;
      continue;
    }
    if (kept.axis.size() > 1 && (axis[j] > kept.axis.back()) != (kept.axis[1] > kept.axis[0])) {
      fail("the axis turns back at point ", j + 1, ", from ", kept.axis.back(), " to ", axis[j],
           "; sort the points, and keep one spectrum in each file");
    }
    kept.axis.push_back(axis[j]);
    kept.values.push_back(values[j]);
    joined = 1;
  }
  if (kept.axis.size() < 2) {
    fail("there is no spectrum here: it needs lines of a place and a value");
  }
  *this = std::move(kept);
}

std::string vendor_refusal(std::string_view start, const fs::path& path) {
  using namespace std::string_view_literals;
  const std::string text = lower_case(std::string(start));
  for (const char* mark : {"\nnum peaks:", "\npk$num_peak:", "begin ions\n", "begin ions\r"}) {
    if (text.find(mark) != std::string::npos) {
      return "this is a list of peaks, which is no curve; bin the peaks onto one axis, as matchms "
             "does, and save that as a table";
    }
  }
  static const std::map<std::string, std::string> makers{{".spc", "Galactic SPC"},
                                                         {".wdf", "Renishaw WiRE"},
                                                         {".spa", "Thermo OMNIC"},
                                                         {".spg", "Thermo OMNIC"},
                                                         {".sp", "PerkinElmer"},
                                                         {".l6s", "Horiba LabSpec"},
                                                         {".ngs", "Horiba LabSpec"},
                                                         {".spe", "Princeton Instruments"},
                                                         {".jws", "JASCO"},
                                                         {".wip", "WITec"},
                                                         {".asd", "ASD"},
                                                         {".opus", "Bruker OPUS"}};
  const auto maker = makers.find(start.starts_with("WDF1")                 ? ".wdf"
                                 : start.starts_with("\x0A\x0A\xFE\xFE"sv) ? ".opus"
                                                                           : extension_of(path));
  return maker == makers.end() || start.find('\0') == std::string_view::npos
             ? ""
             : concat("this is a binary ", maker->second, " file (", maker->first,
                      "), which is not read; export it as two-column text or JCAMP-DX, from the "
                      "instrument's software or with a converter such as Spectragryph, "
                      "SpectroChemPy or RosettaSciIO");
}

Index columns_of_numbers(const fs::path& path) {
  const Block block = find_block(path, shortest_run);
  return block.rows.size() >= shortest_run ? std::ssize(block.rows[0]) : 0;
}

std::vector<Trace> read_columns(const fs::path& path, const std::string& column) {
  const Block block = find_block(path, limits::features + 1);
  if (std::ssize(block.rows) > limits::features) {
    fail("the spectrum is past the limit of ", limits::features, " points");
  }
  const std::size_t width = block.rows.empty() ? 2 : block.rows[0].size();
  Cells names;
  for (const char* separator : {";", "\t", "|", ",", " "}) {
    Cells cells = split_at(block.header, separator);
    std::erase(cells, "");
    for (std::string& cell : cells) {
      cell.erase(0, cell.find_first_not_of('#'));
    }
    names = names.empty() && cells.size() == width ? cells : names;
  }
  const auto [places, values] = choose_columns(names, static_cast<Index>(width), column);
  std::set<char> marks;
  const auto number = [&](const std::string& cell) {
    const std::size_t mark = cell.find_first_of(".,");
    if (mark != std::string::npos) {
      marks.insert(cell[mark]);
    }
    return parse_number(cell, mark != std::string::npos ? cell[mark] : '.').value_or(NAN);
  };
  Trace blank = blank_trace(block, names, places, values);
  const auto column_called = [&, places = places](const char* name) {
    const Index j = std::ranges::find(names, name, lower_case) - names.begin();
    return j < std::ssize(names) && j != places ? std::optional(j) : std::nullopt;
  };
  const auto x = column_called("x");
  const auto y = column_called("y");
  std::vector<Trace> traces{blank};
  for (const Cells& row : block.rows) {
    blank.place = x && y ? concat("x=", row[*x], " y=", row[*y]) : "";
    if (traces.back().axis.empty()) {
      traces.back().place = blank.place;
    } else if (traces.back().place != blank.place) {
      traces.push_back(blank);
    }
    traces.back().axis.push_back(number(row[places]));
    traces.back().values.push_back(number(row[values]));
  }
  if (marks.size() > 1) {
    fail("some numbers have a point and others a comma, which could mark thousands; save them as "
         "1234.5");
  }
  std::ranges::for_each(traces, &Trace::tidy);
  return traces;
}

bool names_axis(const std::string& name) {
  static const std::regex usual(
      R"(^\W*(wave|raman|shift|lambda|m/z|ppm|2.?theta|(nm|cm|1/cm|x)\b))", std::regex::icase);
  return std::regex_search(name.substr(0, 40), usual);
}

} // namespace vicinal
