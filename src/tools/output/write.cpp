#include "tools/output/write.hpp"

#include "base/atomic_write.hpp"
#include "base/fail.hpp"
#include "io/formats/array.hpp"
#include "io/formats/files.hpp"
#include "io/formats/text.hpp"
#include "numeric/matrix.hpp"
#include "tasks/table_coding.hpp"

#include <bit>
#include <fmt/ranges.h>
#include <iomanip>

namespace vicinal {
namespace {

/// Samples, then a picture's height, width and any channels.
Indices array_shape(const Dataset& data) {
  const auto image = data.schema.encoder ? std::nullopt : data.schema.image;
  Indices shape = image ? Indices{data.samples.rows, image->height, image->width, image->channels}
                        : Indices{data.samples.rows, data.samples.cols};
  shape.resize(image && image->channels == 1 ? 3 : shape.size());
  return shape;
}

template <class T> void put_raw(std::ostream& out, const std::vector<T>& values) {
  out.write(reinterpret_cast<const char*>(values.data()),
            std::ssize(values) * static_cast<Index>(sizeof(T)));
}

void write_npy(std::ostream& out, const Dataset& data) {
  constexpr char header_size = 118; // with the 10 bytes before it, a multiple of 64
  // NumPy itself ends with a comma, so this shows whose the file is.
  const std::string header =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({})}}",
                  fmt::join(array_shape(data), ", "));
  out << "\x93NUMPY\1" << '\0' << header_size << '\0'
      << fmt::format("{:<{}}\n", header, header_size - 1);
  put_raw(out, data.samples.values);
}

void write_idx(std::ostream& out, const Dataset& data) {
  const Indices shape = array_shape(data);
  std::vector<std::uint32_t> words{0x0D00 + static_cast<std::uint32_t>(shape.size())};
  words.insert(words.end(), shape.begin(), shape.end());
  std::ranges::transform(words, words.begin(),
                         [](std::uint32_t word) { return __builtin_bswap32(word); });
  put_raw(out, words);
  words.resize(data.samples.cols);
  for (Index i = 0; i < data.samples.rows; ++i) {
    std::ranges::transform(data.samples.row(i), words.begin(), [](float value) {
      return __builtin_bswap32(std::bit_cast<std::uint32_t>(value));
    });
    put_raw(out, words);
  }
}

constexpr const char* mat_title = "MATLAB 5.0 MAT-file, written by Vicinal";

enum class MatType : std::uint8_t {
  int8 = 1,
  int32 = 5,
  uint32 = 6,
  real = 9,
  matrix = 14,
  utf8 = 16
};
enum class MatClass : std::uint8_t { cell = 1, text = 4, real = 6 };

// MAT 5 is written here, since matio writes only to a path, and does not report a full disk.
std::string mat_tag(MatType type, std::size_t size) {
  if (size > std::numeric_limits<std::int32_t>::max()) {
    fail("a variable of a MAT file holds at most 2 GB; give the output a name that ends in .npy");
  }
  const std::array tag{static_cast<std::uint32_t>(type), static_cast<std::uint32_t>(size)};
  return {reinterpret_cast<const char*>(tag.data()), sizeof tag};
}

template <class Values> std::string mat_element(MatType type, const Values& values) {
  const std::size_t size = values.size() * sizeof(values[0]);
  return mat_tag(type, size).append(reinterpret_cast<const char*>(values.data()), size) +
         std::string((8 - size % 8) % 8, '\0');
}

/// All of a variable before its contents, which are that many bytes.
std::string mat_head(std::string_view name, MatClass kind, Index rows, Index cols,
                     std::size_t contents) {
  const std::string head =
      mat_element(MatType::uint32,
                  std::array<std::uint32_t, 2>{static_cast<std::uint32_t>(kind), 0}) +
      mat_element(MatType::int32, std::array{static_cast<int>(rows), static_cast<int>(cols)}) +
      mat_element(MatType::int8, name);
  return mat_tag(MatType::matrix, head.size() + contents) + head;
}

void put_mat_numbers(std::ostream& out, std::string_view name, const auto& values) {
  const std::size_t size = sizeof(double) * values.size();
  out << mat_head(name, MatClass::real, values.rows(), values.cols(), 8 + size)
      << mat_tag(MatType::real, size);
  for (const auto& column : values.colwise()) {
    put_raw(out, std::vector<double>(column.begin(), column.end()));
  }
}

/// `fea`, and any labels as `gnd`: numbers if that loses nothing, and otherwise a cell of text.
void write_mat(std::ostream& out, const Dataset& data) {
  out << fmt::format("{:<124}", mat_title) << std::string_view("\0\1IM", 4);
  put_mat_numbers(out, "fea", mapped(MatrixView(data.samples)));
  if (const Axis& axis = data.schema.axis; !axis.empty()) {
    put_mat_numbers(out, "axis", RowD::Map(axis.data(), std::ssize(axis)));
  }
  std::vector<double> numbers;
  std::string cells;
  for (const std::string& label : data.labels) {
    if (const auto number = parse_number(label);
        number && std::isfinite(*number) && number_label(*number) == label) {
      numbers.push_back(*number);
    }
    const std::string text = mat_element(MatType::utf8, label);
    cells += mat_head("", MatClass::text, 1, std::ssize(fs::path(label).u32string()), text.size()) +
             text;
  }
  if (numbers.size() < data.labels.size()) {
    out << mat_head("gnd", MatClass::cell, std::ssize(data.labels), 1, cells.size()) << cells;
  } else if (!numbers.empty()) {
    put_mat_numbers(out, "gnd", Eigen::VectorXd::Map(numbers.data(), std::ssize(numbers)));
  }
}

} // namespace

std::string csv_cell(const std::string& text) {
  const bool is_number = std::isfinite(parse_number(text).value_or(NAN)) && text[0] != '+';
  std::string cell = !is_number && looks_like_formula(text) ? "'" + text : text;
  return cell.find_first_of(",;\"\t\r\n") == std::string::npos
             ? cell
             : concat(std::quoted(cell, '"', '"'));
}

namespace {

std::string table_cells(const std::vector<Column>& columns, std::span<const float> row) {
  Labels cells;
  for (const float value : row) {
    const Column& column = columns[cells.size()];
    cells.push_back(column.categories.empty() && column.offset == 0 && !std::isnan(value)
                        ? fmt::format("{}", value)
                        : csv_cell(cell_text(column, value)));
  }
  return fmt::format("{}", fmt::join(cells, ","));
}

} // namespace

void write_table(std::ostream& out, const Dataset& data, bool with_names) {
  const Labels& names = data.schema.feature_names;
  const Axis& axis = data.schema.axis;
  out << (with_names ? "sample," : "");
  for (Index j = 0; j < data.samples.cols; ++j) {
    out << (j > 0 ? "," : "")
        << (!names.empty() ? csv_cell(names[j])
            : axis.empty() ? fmt::format("x{}", j + 1)
                           : fmt::format("{}", axis[j]));
  }
  out << (data.labels.empty() ? "\n" : ",label\n");
  for (Index i = 0; i < data.samples.rows; ++i) {
    out << (with_names ? csv_cell(sample_name(data, i)) + "," : "")
        << (data.schema.columns.empty() ? fmt::format("{}", fmt::join(data.samples.row(i), ","))
                                        : table_cells(data.schema.columns, data.samples.row(i)))
        << (data.labels.empty() ? "" : "," + csv_cell(data.labels[i])) << '\n';
  }
}

std::string trace_text(const Trace& trace, bool as_jcamp) {
  std::string text = as_jcamp
                         ? fmt::format("##TITLE=Written by "
                                       "Vicinal\n##JCAMP-DX=4.24\n##XFACTOR=1\n##YFACTOR=1\n##"
                                       "FIRSTX={}\n##LASTX={}\n##NPOINTS={}\n##XYPOINTS=(XY..XY)\n",
                                       trace.axis.front(), trace.axis.back(), trace.axis.size())
                         : "";
  for (std::size_t j = 0; j < trace.axis.size(); ++j) {
    text += fmt::format("{},{}\n", trace.axis[j], trace.values[j]);
  }
  return text + (as_jcamp ? "##END=\n" : "");
}

bool is_written_array(std::string_view start) {
  using namespace std::string_view_literals;
  constexpr std::size_t npy_header = 128;
  return (start.starts_with("\x93NUMPY\1\0v\0{'descr': '<f4', 'fortran_order': False"sv) &&
          start.substr(0, npy_header).find(")}") != std::string_view::npos) ||
         start.starts_with("\0\0\x0D"sv) || start.starts_with(mat_title);
}

void write_dataset(const fs::path& path, const Dataset& data, bool with_names) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".csv") {
    write_atomically(path, [&](std::ostream& out) { write_table(out, data, with_names); });
  } else if (extension == ".npy" || extension == ".mat" || extension == ".idx") {
    const auto write = extension == ".npy"   ? write_npy
                       : extension == ".mat" ? write_mat
                                             : write_idx;
    write_atomically(path, [&](std::ostream& out) { write(out, data); });
  } else {
    fail<OptionError>("-o ", path.string(), " must end in .csv, .npy, .mat or .idx");
  }
}

} // namespace vicinal
