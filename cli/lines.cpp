#include "lines.hpp"

#include "base/fail.hpp"
#include "io/formats/text.hpp"

namespace vicinal::cli {
namespace {

/// Nothing unless every cell is a number or a missing one. Beside other separators, a comma marks
/// decimals.
std::optional<std::vector<double>> numbers_in(const std::string& line) {
  const std::string_view separators = ";\t, ";
  const char separator = *std::find_if(separators.begin(), separators.end() - 1,
                                       [&](char c) { return line.find(c) != std::string::npos; });
  std::vector<double> values;
  std::istringstream cells(line);
  for (std::string cell; std::getline(cells, cell, separator);) {
    cell = trimmed(cell);
    const auto number = parse_number(cell, cell.find(',') == std::string::npos ? '.' : ',');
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

Reading read_line(const std::string& line, const std::string& name, const ReadOptions& options) {
  std::error_code absent;
  const auto values = numbers_in(line);
  if (values && (values->size() > 1 || !fs::exists(line, absent))) {
    return collect(options, [&](Collector& collector) {
      collector.expect(1, std::ssize(*values));
      collector.add(*values, {}, name);
    });
  }
  if (!fs::exists(line, absent)) {
    fail("'", line.substr(0, 200), "' is neither a file nor a row of numbers");
  }
  return read_all({line}, options);
}

} // namespace vicinal::cli
