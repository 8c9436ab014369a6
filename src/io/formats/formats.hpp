#pragma once

#include "io/formats/array.hpp"
#include "io/formats/files.hpp"
#include "io/formats/text.hpp"

// The formats that hold arrays or tables. `start` is the first bytes of the file.
namespace vicinal {

bool is_mat(std::string_view start, const fs::path& path);
Arrays read_mat(const fs::path& path);

bool is_idx(std::string_view start);
Array read_idx(const fs::path& path);

bool is_npy(std::string_view start);
Array read_npy(const fs::path& path);
bool is_zip(std::string_view start);
Arrays read_npz(const fs::path& path);

bool is_xlsx(std::string_view start, const fs::path& path);
/// The sheet of that name, and then all that are not hidden. Each is read when it is first opened.
std::vector<Grid> workbook_grids(const fs::path& path, const std::string& sheet);

/// The first line that is no comment.
std::string first_statement(const fs::path& path);

bool is_libsvm(const fs::path& path);

bool is_ts(const fs::path& path);
/// A signal without an axis.
struct TimeSeries {
  std::vector<std::vector<double>> channels = {};
  std::optional<std::string> label = {};
  /// What an error calls it.
  std::string place = {};
  /// Points a second, or 0 if the rate is not known.
  double rate = 0;
};
std::vector<TimeSeries> read_ts(const fs::path& path);

bool is_json_lines(std::string_view start);
Grid json_lines_grid(const fs::path& path);

bool is_arff(const fs::path& path);
Grid arff_grid(const fs::path& path);

} // namespace vicinal
