// Spectra as columns of text, or of a small workbook.
#include "base/fail.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/header.hpp"
#include "io/formats/names.hpp"
#include "io/formats/outline.hpp"
#include "io/formats/profile.hpp"
#include "io/formats/spectrum.hpp"

#include <regex>
#include <utility>

namespace vicinal {
namespace {

constexpr Index most_columns = 16;

/// A grid without rows, if the file is a large workbook or has several sheets.
Grid spectrum_grid(const fs::path& path) {
  constexpr std::uintmax_t largest_workbook = 500'000;
  const std::string start = ByteSource(path).read(16);
  if (!is_zip(start)) {
    return text_grid(path, find_separator(path));
  }
  std::vector<Grid> sheets;
  if (fs::file_size(path) < largest_workbook && is_xlsx(start, path)) {
    sheets = workbook_grids(path, "");
    std::erase_if(sheets, [](const Grid& sheet) { return sheet.open()() == nullptr; });
  }
  return sheets.size() == 1 ? sheets.front() : Grid::of({});
}

/// The numbers of a file that holds nothing else, by column.
struct NumberColumns {
  NumberColumns(const Grid& grid, char decimal) {
    constexpr Index most_lines = 20'000'000; // a map has many spectra
    Survey found = survey(grid);
    if (found.rows > most_lines) {
      fail("the file is past the limit of ", most_lines, " points; split it");
    }
    for (const SkippedLines& lines : found.outline.skipped) {
      if (lines.reason == "of text among the data" && !lines.text.starts_with('#')) {
        breaks_columns(lines.first);
      }
    }
    read_headings(found);
    // The names are in any encoding, so they are no part of the table.
    for (const Index line : std::exchange(found.outline.header, {})) {
      const Record& row = *std::ranges::find(found.above, line, &Record::line);
      found.outline.skipped.push_back(SkippedLines::of(row, ""));
    }
    std::ranges::sort(found.outline.skipped, {}, &SkippedLines::first);
    const Grid table = cut(grid, found.outline, found.rows);
    const Profiles profiles(table, decimal);
    values.resize(table.width);
    table.for_each([&](const Record& row) {
      for (Index j = 0; j < table.width; ++j) {
        values[j].push_back(profiles[j].format(row[j]));
        if (std::isnan(values[j].back()) && found.numeric[j] && !means_missing(row[j].text)) {
          breaks_columns(row.line);
        }
      }
    });
  }

  [[noreturn]] static void breaks_columns(Index line) {
    fail("line ", line,
         " breaks the columns of numbers; mend or delete it, and keep one spectrum in each file");
  }

  void read_headings(const Survey& found) {
    static const std::regex units(R"(^\W*([xy])[-_ ]?(axis)?[-_ ]?units?(.*))", std::regex::icase);
    const Index width = found.outline.width;
    const Index header = found.outline.header.empty() ? -1 : found.outline.header[0];
    for (const Record& row : found.above) {
      const std::string line = listed(row.texts(), 4).substr(0, 80);
      if (std::smatch match; std::regex_search(line, match, units)) {
        (lower_case(match.str(1)) == "x" ? axis_units : value_units) = match.str(3);
      } else if (const Labels own = names_on(row, width);
                 header > 0 && row.line >= header && std::ssize(own) == width) {
        names.resize(width);
        for (Index j = 0; j < width; ++j) { // a line of units may follow the names
          names[j] +=
              (names[j].empty() ? "" : " ") + own[j].substr(own[j].starts_with('#') ? 1 : 0);
        }
      }
    }
    if (names == Labels{"W", "D", "R", "S", "P"}) { // Ocean Optics' Jaz
      names = {"Wavelength", "Dark", "Reference", "Sample", "Processed"};
    }
    // A heading may have blanks where the numbers have none.
    if (std::string last; names.empty() && !found.above.empty()) {
      for (const std::string& word : found.above.back().texts()) {
        last += word + " ";
      }
      axis_units += names_axis(last) ? last : "";
      value_units += names_axis(last) ? last : "";
    }
  }

  [[nodiscard]] Index width() const { return std::ssize(values); }

  /// The first column whose name fits, and whose values vary.
  [[nodiscard]] std::optional<Index> called(const std::regex& pattern) const {
    for (Index j = 0; j < std::ssize(names); ++j) {
      const auto differs = [&](double value) {
        return !std::isnan(value) && value != values[j][0];
      };
      if (std::regex_search(names[j].substr(0, 80), pattern) &&
          std::ranges::any_of(values[j], differs)) {
        return j;
      }
    }
    return {};
  }

  [[nodiscard]] Index axis_column() const {
    static const std::array patterns{std::regex("shift", std::regex::icase),
                                     std::regex("wavenumber|cm-1", std::regex::icase),
                                     std::regex("^wave", std::regex::icase)};
    for (const std::regex& pattern : patterns) {
      if (const auto column = called(pattern)) {
        return *column;
      }
    }
    return (std::ranges::find_if(names, names_axis) - names.begin()) % width();
  }

  /// Field spectrometers write the reference, the target, and then the one in per cent of the
  /// other.
  [[nodiscard]] bool ends_in_ratio() const {
    const Index points = std::ssize(values[0]);
    const auto agrees = [&](Index i) {
      return std::abs(100 * values[2][i] / values[1][i] / values[3][i] - 1) < 0.02;
    };
    return width() == 4 && 2 * std::ranges::count_if(all_indices(points), agrees) > points;
  }

  [[nodiscard]] Index chosen_column(const std::string& wanted) const {
    const auto is_wanted = [&](const std::string& name) {
      return name_key(name) == name_key(wanted);
    };
    auto named = std::ranges::find_if(names, is_wanted);
    named =
        named != names.end() ? named : std::ranges::find_if(names, [&](const std::string& name) {
          return is_wanted(name.substr(0, name.find_first_of("[(")));
        });
    const auto column =
        named != names.end() ? named - names.begin() : column_number(wanted, width());
    if (!column) {
      fail(Hint{"variable", wanted}, ": there is no such column",
           names.empty() ? "" : "; the columns are " + listed(names));
    }
    return *column;
  }

  /// Several, if they are repeated scans, whose names differ only in their numbers.
  [[nodiscard]] Indices value_columns(Index axis) const {
    static const std::regex corrected("^(processed|dark subtracted)", std::regex::icase);
    static const std::regex digits(R"(\d+)");
    Indices others = all_indices(width());
    std::erase(others, axis);
    const auto stem_of = [&](Index j) {
      return std::regex_replace(names[j].substr(0, 80), digits, "");
    };
    if (width() == 2 ||
        (!names.empty() && names_axis(names[axis]) && names[others[0]] != names[others[1]] &&
         std::ranges::all_of(others, [&](Index j) { return stem_of(j) == stem_of(others[0]); }))) {
      return others;
    }
    if (ends_in_ratio()) {
      return {3};
    }
    auto column = called(corrected);
    column = column ? column : called(value_names());
    if (!column || std::ranges::count(names, names[*column]) > 1 || !names_axis(names[axis])) {
      fail("there are ", width(), " columns", names.empty() ? "" : " (" + listed(names) + ")",
           ", and no name tells which is the spectrum; give its number as ", Hint{"variable"},
           ", or for a recording give ", Hint{"window"}, ", or for a sample in each row ",
           Hint{"layout", "rows"}, Remedies{{{"variable", concat(others.back() + 1)}}});
    }
    return {*column};
  }

  std::vector<std::vector<double>> values;
  /// Empty without a header.
  Labels names;
  /// What lines such as "XUNITS 1/CM" say.
  std::string axis_units;
  std::string value_units;
};

/// An axis after two empty cells, and then x, y and a spectrum on each line.
bool heads_wide_map(const Record& row) {
  return row.size() > 5 && row[0].empty() && row[1].empty() && row[2].is_numeral() && is_scale(row);
}

std::vector<Spectra> wide_map(const NumberColumns& given) {
  const auto columns = std::make_shared<const NumberColumns>(given);
  Spectra map{{}, std::ssize(given.values[0]), [columns](Index k) {
                std::vector<double> values;
                for (const auto& column : std::span(columns->values).subspan(2)) {
                  values.push_back(column[k]);
                }
                return values;
              }};
  const Record header = Record::of(given.names, 0);
  map.axis = places_in(std::span(header.cells).subspan(2));
  map.place = [columns](Index k) { return Place{columns->values[0][k], columns->values[1][k]}; };
  return {map};
}

/// With the columns x and y, each place on a map has a spectrum of its own.
void add_traces(const NumberColumns& file, Index axis, Index column, std::vector<Spectra>& all) {
  const auto coordinate = [&](const char* name) -> const std::vector<double>* {
    const Index j = std::ranges::find(file.names, name, lower_case) - file.names.begin();
    return j < std::ssize(file.names) && j != axis && j != column ? &file.values[j] : nullptr;
  };
  const auto* x = coordinate("x");
  const auto* y = x != nullptr ? coordinate("y") : nullptr;
  const auto heading = [&](Index j) { return file.names.empty() ? "" : " " + file.names[j]; };
  const Index points = std::ssize(file.values[axis]);
  Index i = 0;
  do {
    const Index first = i;
    Trace trace{{}, {}, file.axis_units + heading(axis), file.value_units + heading(column)};
    trace.value_heading +=
        file.names.empty() && column == 3 && file.ends_in_ratio() ? "reflectance %" : "";
    for (; i < points &&
           (y == nullptr || i == first || ((*x)[i] == (*x)[first] && (*y)[i] == (*y)[first]));
         ++i) {
      trace.axis.push_back(file.values[axis][i]);
      trace.values.push_back(file.values[column][i]);
    }
    trace.tidy();
    all.push_back(Spectra::of(std::move(trace)));
    if (y != nullptr) {
      all.back().place = [place = Place{(*x)[first], (*y)[first]}](Index) { return place; };
    }
  } while (i < points);
}

} // namespace

Index columns_of_numbers(const fs::path& path) {
  constexpr Index longest_header = 1000;
  constexpr Index shortest_run = 6;
  try {
    const Records next = spectrum_grid(path).open();
    Index run = 0;
    Index width = 0;
    for (const Record* row = next(); row != nullptr && row->line < longest_header; row = next()) {
      const Index own = row->cells.rend() - std::find_if_not(row->cells.rbegin(), row->cells.rend(),
                                                             std::mem_fn(&GridCell::empty));
      if (own > most_columns && !row->cells[0].text.starts_with('#') &&
          (heads_wide_map(*row) || row->line > longest_header / 10)) {
        return heads_wide_map(*row) ? wide_map_columns : 0;
      }
      const bool has_numbers = own > 1 && own <= most_columns && (*row)[0].is_numeral() &&
                               std::ranges::none_of(row->cells, &GridCell::is_word);
      run = !has_numbers ? 0 : std::exchange(width, own) == own ? run + 1 : 1;
      if (run == shortest_run) {
        return width;
      }
    }
  } catch (const Error&) { // it comes up again if the file is read as a table
  }
  return 0;
}

std::vector<Spectra> read_columns(const fs::path& path, const std::string& column, char decimal) {
  const NumberColumns file(spectrum_grid(path), decimal);
  if (heads_wide_map(Record::of(file.names, 0))) {
    return wide_map(file);
  }
  if (file.width() < 2) {
    fail("there is no spectrum here: it needs lines of a place and a value");
  }
  const Index axis = file.axis_column();
  const Indices chosen =
      column.empty() ? file.value_columns(axis) : Indices{file.chosen_column(column)};
  std::vector<Spectra> all;
  for (const Index j : chosen) {
    add_traces(file, axis, j, all);
  }
  for (Index j = 0; j < file.width() && chosen.size() == 1 && file.width() > 2; ++j) {
    const auto name = [&](Index k) {
      return file.names.empty() ? concat("column ", k + 1) : "'" + file.names[k] + "'";
    };
    all.front().choice = concat(name(chosen[0]), " against ", name(axis));
    if (j != axis && j != chosen[0] && !all.front().place) {
      all.front().skipped.emplace_back("column", name(j));
    }
  }
  return all;
}

} // namespace vicinal
