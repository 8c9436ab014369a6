#pragma once

#include "io/formats/formats.hpp"
#include "io/plan/plan.hpp"

#include <map>

namespace vicinal {

/// The first few thousand, which tell a format.
std::string first_bytes(const fs::path& path);

/// Puts the path, if any, in front of an error, and keeps the error's kind.
void naming(const fs::path& path, const std::function<void()>& work);

/// Opens each file once, for planning and then for reading.
class Sources {
public:
  /// Makes a table or arrays in memory the contents of that path.
  void add(const fs::path& path, Grid grid) { grids_[path] = {std::move(grid)}; }
  void add(const fs::path& path, Arrays arrays) { arrays_[path] = std::move(arrays); }

  /// Empty if the file's format holds none.
  const Arrays& arrays(const fs::path& path);
  /// A workbook has one for each sheet, and the `sheet` of that name first.
  const std::vector<Grid>& grids(const fs::path& path, const std::string& sheet = {});
  /// The names and the cells of so many first `rows`, in every sheet: where a heading may stand.
  Labels head(const fs::path& path, Index rows);
  /// With a sample in each row, as the plan says. Throws unless it has the plan's columns.
  Grid table(const fs::path& path, const TablePlan& plan);

private:
  std::map<fs::path, Arrays> arrays_;
  std::map<fs::path, std::vector<Grid>> grids_;
};

/// A label for each sample: from a vector, a one-hot matrix, or that `column` from 1 of a matrix
/// whose other side has so many `samples`. Nothing for any other array.
std::optional<Labels> labels_in(const Array& array, Index column = 0, Index samples = 0);
const Array& array_named(const Arrays& arrays, const std::string& name);

/// Gives each sample a row, as the plan's outline and layout say.
Grid reshaped(const Grid& grid, const TablePlan& plan);

} // namespace vicinal
