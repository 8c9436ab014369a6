#include "output.hpp"

#include "io/files.hpp"
#include "model/atomic_write.hpp"
#include "terminal.hpp"

#include <charconv>
#include <cmath>
#include <fmt/format.h>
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
  const bool is_number =
      std::from_chars(text.data(), end, number).ptr == end && std::isfinite(number);
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool is_formula =
      !is_number && !text.empty() &&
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
  return std::ssize(batch.names) == batch.samples.rows ? batch.names[row]
                                                       : std::to_string(before + row + 1);
}

bool has_extension(const std::string& path, const char* extension) {
  return lower_case(path).ends_with(extension);
}

void write_npy(std::ostream& out, const Matrix& values) {
  constexpr char header_size = 118; // with the 10 bytes before it, a multiple of 64
  const std::string header = fmt::format(
      "{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", values.rows, values.cols);
  out << "\x93NUMPY\1" << '\0' << header_size << '\0'
      << fmt::format("{:<{}}\n", header, header_size - 1);
  out.write(reinterpret_cast<const char*>(values.values.data()), std::ssize(values.values) * 4);
}

void write_table(std::ostream& out, const Dataset& data, bool with_names) {
  const Labels& names = data.schema.feature_names;
  out << (with_names ? "sample," : "");
  for (Index j = 0; j < data.samples.cols; ++j) {
    out << (j > 0 ? "," : "") << (names.empty() ? fmt::format("x{}", j + 1) : csv_cell(names[j]));
  }
  out << (data.labels.empty() ? "\n" : ",label\n");
  for (Index i = 0; i < data.samples.rows; ++i) {
    out << (with_names ? csv_cell(sample_name(data, i)) + "," : "")
        << fmt::format("{}", fmt::join(data.samples.row(i), ","))
        << (data.labels.empty() ? "" : "," + csv_cell(data.labels[i])) << '\n';
  }
}

} // namespace vicinal::cli
