// Excel's workbooks: a ZIP archive of XML.
#include "base/fail.hpp"
#include "base/lazy.hpp"
#include "io/formats/decoders.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/names.hpp"

#include <chrono>
#include <cmath>
#include <regex>
#include <set>
#include <utility>

namespace vicinal {
namespace {

constexpr Index most_sheet_columns = 16'384;
constexpr Index most_sheet_cells = 50'000'000;
constexpr Index most_sheet_text = Index{1} << 30;
constexpr Index largest_xml_part = Index{2} << 30;

std::string attribute(const XmlAttributes& attributes, const std::string& name) {
  const auto found = std::ranges::find_if(attributes, [&](const auto& entry) {
    return entry.first == name || entry.first.ends_with(":" + name);
  });
  return found != attributes.end() ? found->second : "";
}

/// "AB12" is column 27, from 0.
Index column_of(const std::string& reference) {
  Index column = 0;
  for (std::size_t k = 0; k < reference.size() && reference[k] >= 'A' && reference[k] <= 'Z' &&
                          column <= most_sheet_columns;
       ++k) {
    column = 26 * column + reference[k] - 'A' + 1;
  }
  return column - 1;
}

/// The date that lies so many days after the end of 1899.
std::string date_of(double days) {
  using namespace std::chrono;
  const year_month_day day =
      sys_days(year(1899) / 12 / 30) + std::chrono::days(static_cast<int>(days));
  const auto padded = [](auto number) { return concat(number < 10 ? "0" : "", number); };
  const long second = std::lround(86400 * std::fmod(days, 1));
  return concat(static_cast<int>(day.year()), "-", padded(static_cast<unsigned>(day.month())), "-",
                padded(static_cast<unsigned>(day.day())),
                second > 0 ? concat(" ", padded(second / 3600), ":", padded(second / 60 % 60), ":",
                                    padded(second % 60))
                           : "");
}

[[noreturn]] void too_large() {
  fail("the sheet is past the limit of 2 GB, 1 GB of text, or 150 times the file's size; save it "
       "as CSV");
}

/// Empty cells take no room in the file, but do in memory.
void check_cells(Index cells, Index filled) {
  if (cells > most_sheet_cells || cells > 4'000'000 + 50 * filled) {
    fail("the sheet is past the limit of ", most_sheet_cells,
         " cells, or millions of them are empty; save it as CSV");
  }
}

class Workbook {
public:
  explicit Workbook(const fs::path& path)
      : entries_(list_zip(path)),
        most_bytes_(std::min(largest_xml_part,
                             (Index{16} << 20) + 150 * static_cast<Index>(fs::file_size(path)))) {
    std::map<std::string, std::string> targets;
    visit("xl/_rels/workbook.xml.rels",
          [&](const std::string&, const XmlAttributes& link, const std::string&) {
            targets[attribute(link, "Id")] = attribute(link, "Target");
          });
    visit("xl/workbook.xml", [&](const std::string& name, const XmlAttributes& sheet,
                                 const std::string&) {
      if (const std::string late = attribute(sheet, "date1904"); late == "1" || late == "true") {
        first_day_ = 1462;
      }
      if (name == "sheet" && attribute(sheet, "state").ends_with("idden")) {
        hidden.insert(attribute(sheet, "name"));
      }
      if (name == "sheet") {
        const std::string& target = targets[attribute(sheet, "id")];
        sheets.emplace_back(attribute(sheet, "name"),
                            target.starts_with('/') ? target.substr(1) : "xl/" + target);
      }
    });
    visit("xl/sharedStrings.xml",
          [&](const std::string& name, const XmlAttributes&, const std::string&) {
            if (name == "si") {
              strings_.push_back(take_text());
            }
          });
    read_styles();
  }

  std::vector<Record> rows_of(const std::string& part) {
    std::vector<Record> rows;
    Labels row;
    Index cells = 0;
    Index written = 0;
    Index next_column = 0;
    Index bytes = 0;
    visit(part, [&](const std::string& name, const XmlAttributes& attributes, const std::string&) {
      if (name == "c") {
        const Index named = column_of(attribute(attributes, "r"));
        const Index column = named >= 0 ? named : next_column;
        next_column = column + 1;
        cells += std::max<Index>(column + 1 - std::ssize(row), 1);
        check_cells(cells, ++written);
        if (column >= most_sheet_columns) {
          fail("the sheet is past the limit of ", most_sheet_columns, " columns; save it as CSV");
        }
        if (std::string cell = value(attribute(attributes, "t"), attribute(attributes, "s"));
            !cell.empty()) {
          bytes += std::ssize(cell);
          if (bytes > std::min(most_sheet_text, most_bytes_)) {
            too_large();
          }
          row.resize(std::max(column + 1, std::ssize(row)));
          row[column] = std::move(cell);
        }
      }
      next_column = name == "row" ? 0 : next_column;
      if (name == "row" && !row.empty()) {
        const auto line = static_cast<Index>(std::clamp(
            parse_number(attribute(attributes, "r")).value_or(static_cast<double>(rows.size() + 1)),
            1.0, 1e9));
        rows.push_back(Record::of(std::exchange(row, {}), line).kept());
      }
    });
    return rows;
  }

  /// Each one's name, and the part that holds it.
  std::vector<std::pair<std::string, std::string>> sheets;
  std::set<std::string> hidden;

private:
  /// A date is a number with a style that shows it as one.
  void read_styles() {
    static const std::regex literal(R"("[^"]*"|\[[^\]]*\]|[\\_*].)");
    std::set<std::string> formats;
    // The built-in ones: of all languages, and then of East Asian ones and Thai.
    for (const auto& [first, last] : {std::pair(14, 22), {45, 47}, {27, 36}, {50, 58}, {71, 81}}) {
      for (int id = first; id <= last; ++id) {
        formats.insert(std::to_string(id));
      }
    }
    std::vector<bool> styles;
    visit("xl/styles.xml",
          [&](const std::string& name, const XmlAttributes& own, const std::string&) {
            const std::string id = attribute(own, "numFmtId");
            const std::string code = lower_case(attribute(own, "formatCode").substr(0, 100));
            if (name == "numFmt" &&
                std::regex_replace(code, literal, "").find_first_of("ydh") != std::string::npos) {
              formats.insert(id);
            } else if (name == "xf") {
              styles.push_back(formats.contains(id));
            } else if (name == "cellXfs") {
              shows_date_ = styles;
            } else if (name == "cellStyleXfs") {
              styles.clear();
            }
          });
  }

  /// Also gathers the pieces of text and the values in a cell.
  void visit(const std::string& part, const XmlVisitor& ended) {
    const auto entry = std::ranges::find(entries_, part, &ZipEntry::name);
    if (entry == entries_.end()) {
      return;
    }
    if (entry->size > most_bytes_) {
      too_large();
    }
    const ByteSource source(entry->open, entry->size);
    Index left = entry->size;
    const auto stream = [&](Index size) {
      std::string bytes = source.read(size);
      left -= std::ssize(bytes);
      if (left < 0) {
        cut_short();
      }
      return bytes;
    };
    parse_xml(stream, [&](const std::string& prefixed, const XmlAttributes& attributes,
                          const std::string& text) {
      const std::string name = prefixed.substr(prefixed.find(':') + 1);
      if (name == "t") {
        pieces_.push_back(text);
      } else if (name == "v") {
        stored_ = text;
      } else if (name == "rPh" && !pieces_.empty()) {
        pieces_.pop_back(); // a guide to pronunciation
      }
      ended(name, attributes, text);
    });
  }

  /// Some writers give a cell's text both inline and as its value.
  std::string take_text() {
    const std::string stored = std::exchange(stored_, {});
    std::string text = pieces_.empty() ? stored : "";
    for (const std::string& piece : std::exchange(pieces_, {})) {
      text += piece;
    }
    return std::string(trimmed(text));
  }

  std::string value(const std::string& type, const std::string& style) {
    std::string text = take_text();
    const auto number = parse_number(text);
    if (type == "e") { // such as #REF!
      return "#N/A";
    }
    if (const double place = parse_number(style).value_or(-1);
        number && *number >= 0 && *number < 3e6 && (type.empty() || type == "n") && place >= 0 &&
        place < static_cast<double>(shows_date_.size()) &&
        shows_date_[static_cast<std::size_t>(place)]) {
      return date_of(*number + first_day_);
    }
    if (type == "s" && !text.empty()) {
      if (!number || *number < 0 || *number >= static_cast<double>(strings_.size())) {
        cut_short();
      }
      return strings_[static_cast<std::size_t>(*number)];
    }
    if (type == "b") {
      return text == "1" ? "TRUE" : "FALSE";
    }
    // Excel writes 1801.264 as 1801.2639999999999.
    return number && std::isfinite(*number) && text.find('.') != std::string::npos &&
                   (type.empty() || type == "n")
               ? number_label(*number)
               : text;
  }

  std::vector<ZipEntry> entries_;
  Index most_bytes_;     // real sheets unpack to some ten times their size
  double first_day_ = 0; // a workbook may count from 1904
  Labels strings_;
  Labels pieces_;
  std::string stored_;
  std::vector<bool> shows_date_;
};

/// A sheet leaves out its empty cells, and a table may start anywhere on it.
void square_off(std::vector<Record>& rows) {
  std::size_t width = 0;
  Index filled = 0;
  auto margin = std::numeric_limits<Index>::max();
  for (const Record& row : rows) {
    width = std::max(width, row.cells.size());
    filled += row.filled();
    margin =
        std::min(margin, std::ranges::find_if_not(row.cells, &GridCell::empty) - row.cells.begin());
  }
  check_cells(static_cast<Index>(width * rows.size()), filled);
  for (Record& row : rows) {
    row.cells.resize(width);
    row.cells.erase(row.cells.begin(), row.cells.begin() + margin);
  }
}

} // namespace

bool is_xlsx(std::string_view start, const fs::path& path) {
  return is_zip(start) &&
         std::ranges::count(list_zip(path), "xl/workbook.xml", &ZipEntry::name) > 0;
}

std::vector<Grid> workbook_grids(const fs::path& path, const std::string& sheet) {
  const auto workbook = std::make_shared<Workbook>(path);
  std::vector<Grid> grids;
  for (const auto& [name, part] : workbook->sheets) {
    const auto open = [workbook, part = part, read = std::make_shared<Lazy<Grid>>()] {
      const auto parse = [&] {
        std::vector<Record> rows = workbook->rows_of(part);
        square_off(rows);
        return Grid::of(std::move(rows));
      };
      return read->get(parse).open();
    };
    if (const bool is_named = name_key(name) == name_key(sheet);
        is_named || !workbook->hidden.contains(name)) {
      grids.insert(is_named ? grids.begin() : grids.end(),
                   {open, concat("the sheet '", name, "'"), name});
    }
  }
  return grids;
}

} // namespace vicinal
