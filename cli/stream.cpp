#include "stream.hpp"

#include "base/fail.hpp"
#include "io/formats/text.hpp"

#include <cstdio>

namespace vicinal::cli {
namespace {

/// Nothing unless every cell is a number or a missing one. Beside other separators, a comma marks
/// decimals.
std::optional<std::vector<double>> numbers_in(const std::string& line) {
  const std::string_view separators = ";\t, ";
  const char separator = *std::find_if(separators.begin(), separators.end() - 1,
                                       [&](char c) { return line.find(c) != std::string::npos; });
  std::vector<double> values;
  std::istringstream cells(line + separator); // so that an empty last cell counts
  for (std::string cell; std::getline(cells, cell, separator);) {
    cell = trimmed(cell);
    const auto number = any_number(cell);
    if (!number && !means_missing(cell)) {
      return std::nullopt;
    }
    if (!cell.empty() || separator != ' ') {
      values.push_back(number.value_or(NAN));
    }
  }
  return values;
}

} // namespace

std::optional<std::string> next_line() {
  constexpr std::size_t most_megabytes = 64;
  std::string line;
  int c = 0;
  while ((c = getchar_unlocked()) != EOF && c != '\n') {
    if (line.size() >= most_megabytes << 20U) {
      fail("a line of standard input is longer than ", most_megabytes, " MB, which is the limit");
    }
    line += static_cast<char>(c);
  }
  if (std::ferror(stdin) != 0) {
    fail<FileError>("cannot read standard input: ", std::generic_category().message(errno));
  }
  if (c == EOF && line.empty()) {
    return {};
  }
  return line.erase(line.find_last_not_of('\r') + 1);
}

Reading read_line(const std::string& line, const std::string& name, const ReadOptions& options) {
  std::error_code absent;
  auto values = numbers_in(line);
  if (values && suits_model(options, std::ssize(*values) - 1) && std::isnan(values->back())) {
    values->pop_back(); // some programs end each cell with its separator
  }
  if (values && (values->size() > 1 || !fs::exists(line, absent))) {
    return collect(options, [&](Collector& collector) {
      collector.expect(1, std::ssize(*values));
      collector.add(*values, {}, {name});
    });
  }
  if (!fs::exists(line, absent)) {
    fail("'", line.substr(0, 200), "' is neither a file nor a row of numbers");
  }
  Reading reading = read_all({line}, options);
  if (reading.data.samples.rows != 1) {
    fail(line, " holds ", reading.data.samples.rows,
         " samples, and a line gets one answer; give it as an argument instead");
  }
  return reading;
}

} // namespace vicinal::cli
