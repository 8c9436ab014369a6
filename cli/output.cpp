#include "output.hpp"

#include "model/atomic_write.hpp"
#include "terminal.hpp"

#include <charconv>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace vicinal::cli {

void write_output(const std::string& path, const std::function<void(std::ostream&)>& write) {
  if (path.empty() || path == "-") {
    write(std::cout);
  } else {
    write_atomically(path, write);
  }
}

std::string csv_cell(const std::string& text) {
  double number = NAN;
  const char* end = text.data() + text.size();
  const bool is_number = std::from_chars(text.data(), end, number).ptr == end && std::isfinite(number);
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool is_formula = !is_number && !text.empty() &&
                          (first == text.find_first_of("=+-@") || text[0] == '\t' || text[0] == '\r');
  std::string cell = is_formula ? "'" + text : text;
  if (cell.find_first_of(",;\"\t\r\n") == std::string::npos) {
    return cell;
  }
  std::ostringstream quoted;
  quoted << std::quoted(cell, '"', '"');
  return quoted.str();
}

std::string sample_name(const Dataset& batch, Index row, Index before) {
  return std::ssize(batch.names) == batch.samples.rows ? batch.names[row] : std::to_string(before + row + 1);
}

} // namespace vicinal::cli
