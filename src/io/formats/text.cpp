#include "io/formats/text.hpp"

#include "base/fail.hpp"
#include "base/number.hpp"
#include "base/unicode.hpp"
#include "io/formats/array.hpp"
#include "vicinal/limits.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>
#include <set>
#include <utility>

namespace vicinal {
namespace {

constexpr std::size_t longest_row = std::size_t{1} << 26;

/// Reads on from an opening quote, and moves `at` past the closing one. If there are more `lines`,
/// it may lie in one of them.
std::string read_quoted(LineReader* lines, std::string& line, std::size_t& at) {
  const Index opened = lines != nullptr ? lines->number() : 0;
  std::string cell;
  for (++at;; ++at) {
    while (at == line.size()) {
      if (lines == nullptr) {
        return cell;
      }
      const auto more = lines->next();
      if (!more || cell.size() > longest_row) {
        fail("line ", opened, " opens a quote that is never closed");
      }
      cell += '\n';
      line = *more;
      at = 0;
    }
    if (line[at] == '"') {
      ++at;
      if (at == line.size() || line[at] != '"') { // a doubled quote stands for itself
        return cell;
      }
    }
    cell += line[at];
  }
}

Record split_record(std::string line, char separator, LineReader* lines) {
  const std::string ends = separator == ' ' ? " \t" : std::string(1, separator);
  Record record{{}, lines != nullptr ? lines->number() : 0};
  for (std::size_t at = 0; at <= line.size();) {
    at = std::min(line.find_first_not_of(separator == '\t' ? " " : " \t", at), line.size());
    if (separator == ' ' && at == line.size()) {
      break;
    }
    const bool quoted = at < line.size() && line[at] == '"';
    std::string cell = quoted ? read_quoted(lines, line, at) : "";
    if (quoted) {
      record.quoted.push_back(std::ssize(record.cells));
    }
    const std::size_t end = std::min(line.find_first_of(ends, at), line.size());
    const std::string_view text = trimmed(cell.append(line, at, end - at));
    const bool is_guarded = text.starts_with('\'') && looks_like_formula(text);
    record.cells.emplace_back(is_guarded ? trimmed(text.substr(1)) : text);
    at = end + 1;
    if (std::ssize(record.cells) > limits::features + 1) {
      fail("line ", record.line, " is past the limit of ", limits::features, " features");
    }
  }
  record.quoted.resize(record.quoted.size() < record.cells.size() ? record.quoted.size() : 0);
  return record;
}

} // namespace

LineReader::LineReader(const fs::path& path, bool lenient)
    : source_(path), buffer_(source_.read(3)), lenient_(lenient) {
  start_ = buffer_ == "\xEF\xBB\xBF" ? 3 : 0;
}

std::optional<std::string> LineReader::next() {
  std::string line;
  for (;;) {
    if (start_ == buffer_.size()) {
      start_ = 0;
      buffer_ = source_.read(Index{1} << 16);
      if (buffer_.empty()) {
        break;
      }
    }
    start_ += std::exchange(after_return_, false) && buffer_[start_] == '\n' ? 1 : 0;
    const std::string_view rest = std::string_view(buffer_).substr(start_);
    const std::string_view::iterator end =
        std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; });
    line.append(rest.begin(), end);
    start_ += end - rest.begin();
    if (line.size() > longest_row) {
      fail("line ", number_ + 1, " is past the limit of ", longest_row >> 20U, " MB");
    }
    if (end != rest.end()) {
      after_return_ = buffer_[start_++] == '\r';
      break;
    }
  }
  if (line.empty() && buffer_.empty()) {
    return std::nullopt;
  }
  ++number_;
  bytes_ += std::ssize(line);
  if (!lenient_ && (line.find('\0') != std::string::npos || !is_utf8(line))) {
    fail("line ", number_, " is not UTF-8 text; save the file with the encoding UTF-8");
  }
  return line;
}

std::optional<Record> read_record(LineReader& lines, char separator) {
  while (auto line = lines.next()) {
    if (Record record = split_record(std::move(*line), separator, &lines);
        !std::ranges::all_of(record.cells, &std::string::empty)) {
      return record;
    }
  }
  return std::nullopt;
}

Labels cells_of(std::string line, char separator) {
  return split_record(std::move(line), separator, nullptr).cells;
}

char find_separator(const fs::path& path) {
  char best = ',';
  int best_count = 0;
  for (const char separator : {'\t', ';', ',', '|', ' '}) { // on a tie, commas are decimal commas
    std::map<std::size_t, int> rows_of_width;
    LineReader lines(path);
    try {
      for (int row = 0; row < 40 && (row < 4 || lines.bytes() < 4'000'000); ++row) {
        const auto record = read_record(lines, separator);
        // Titles and labels have blanks too, so only numbers speak for those.
        if (record && record->cells.size() > 1 &&
            std::ranges::any_of(record->cells, [&](const std::string& cell) {
              return separator != ' ' || parse_number(cell);
            })) {
          ++rows_of_width[record->cells.size()];
        }
      }
    } catch (const Error&) { // a real fault comes up again when the file is read
    }
    for (const auto& [width, count] : rows_of_width) {
      if (count > (separator == ' ' ? 2 : 1) * best_count) {
        best = separator;
        best_count = count;
      }
    }
  }
  return best;
}

TableSource open_text_table(const fs::path& path) {
  const char separator = find_separator(path);
  return {[lines = LineReader(path), separator]() mutable { return read_record(lines, separator); },
          concat("a table with ", separator == '\t' ? "tabs" : concat("'", separator, "'"),
                 " between cells"),
          separator,
          false,
          {},
          true};
}

Records records_of(std::vector<Record> rows) {
  return [rows = std::make_shared<std::vector<Record>>(std::move(rows)),
          next = std::size_t{0}]() mutable {
    return next < rows->size() ? std::optional(std::move((*rows)[next++])) : std::nullopt;
  };
}

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : {" ", "\t", "\xC2\xA0"}) {
      text.remove_prefix(text.starts_with(blank) ? blank.size() : 0);
      text.remove_suffix(text.ends_with(blank) ? blank.size() : 0);
    }
  }
  return text;
}

std::optional<double> parse_number(std::string_view text, char decimal) {
  if (decimal == ',') {
    std::string pointed(text);
    std::ranges::replace(pointed, ',', '.');
    return text.find('.') == std::string_view::npos ? parse_number(pointed) : std::nullopt;
  }
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  const auto value = read_real(text);
  return value && !std::isnan(*value) ? value : std::nullopt;
}

std::optional<double> any_number(std::string_view text) {
  return parse_number(text, text.find(',') == std::string_view::npos ? '.' : ',');
}

bool looks_like_number(std::string_view text) {
  constexpr std::size_t longest = 40;
  static const std::regex thousands(
      "[-+]?\\d{1,3}(([,.' ]|\xC2\xA0|\xE2\x80\xAF|\xE2\x80\x99)\\d{3})+([.,]\\d+)?");
  return any_number(text) || (text.size() < longest && text.find_first_of("+-0123456789") == 0 &&
                              std::regex_match(text.begin(), text.end(), thousands));
}

bool looks_like_formula(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return !text.empty() &&
         (first == text.find_first_of("=+-@") || text[0] == '\t' || text[0] == '\r');
}

bool means_missing(const std::string& cell) {
  static const std::set<std::string> words{"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?"};
  return words.contains(lower_case(cell));
}

bool means_no_label(const std::string& cell) {
  static const std::set<std::string> words{"",    "NA",  "N/A", "n/a",  "#N/A", "#NA", "<NA>",
                                           "NaN", "nan", "NAN", "NULL", "null", "?",   "\\N"};
  return words.contains(cell);
}

std::string text_label(const std::string& cell, char decimal) {
  const std::size_t point = cell.find(decimal);
  const auto value = point != std::string::npos ? parse_number(cell, decimal) : std::nullopt;
  if (!value || *value != std::floor(*value)) {
    return cell;
  }
  constexpr double exact_below = 0x1p53;
  return std::abs(*value) < exact_below                                ? number_label(*value)
         : cell.find_first_not_of('0', point + 1) == std::string::npos ? cell.substr(0, point)
                                                                       : cell;
}

std::string label_in(const Record& row, Index column, char decimal) {
  const std::string cell = column < std::ssize(row.cells) ? row.cells[column] : "";
  return means_no_label(cell) && std::ranges::count(row.quoted, column) == 0
             ? ""
             : text_label(cell, decimal);
}

} // namespace vicinal
