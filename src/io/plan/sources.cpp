#include "io/plan/sources.hpp"

#include "base/fail.hpp"
#include "io/formats/names.hpp"

namespace vicinal {
namespace {

/// Reads 1 as "this class", and 0 or -1 as "not".
std::optional<Labels> one_hot_labels(const Array& array) {
  std::vector<double> start(std::min<Index>(array.size(), 4096));
  array.read(0, start);
  const auto binary = [](double v) { return v == 0 || std::abs(v) == 1; };
  if (!std::ranges::all_of(start, binary)) {
    return std::nullopt;
  }
  const std::vector<double> values = array.values();
  const Index ones = std::ranges::count(values, 1.0);
  const Index axis = array.shape[0] == ones ? 0 : 1;
  if (array.shape[axis] != ones || !std::ranges::all_of(values, binary)) {
    return std::nullopt;
  }
  const Index fast_axis = array.column_major ? 0 : 1;
  Labels labels(ones);
  for (Index i = 0; i < std::ssize(values); ++i) {
    const Index fast = i % array.shape[fast_axis];
    const Index slow = i / array.shape[fast_axis];
    if (values[i] == 1) {
      labels[axis == fast_axis ? fast : slow] =
          std::to_string((axis == fast_axis ? slow : fast) + (array.from_matlab ? 1 : 0));
    }
  }
  return std::ranges::count(labels, "") == 0 ? std::optional(labels) : std::nullopt;
}

std::vector<Grid> open_grids(const fs::path& path, const std::string& sheet) {
  const std::string start = first_bytes(path);
  if (is_xlsx(start, path)) {
    return workbook_grids(path, sheet);
  }
  if (start.starts_with("\xD0\xCF\x11\xE0")) {
    fail("this is an old Excel file, or another from Office; save it as .xlsx or CSV");
  }
  if (start.find('\0') != std::string::npos) {
    fail("this is not a MAT, NPY, NPZ, IDX or .xlsx file, a picture, or UTF-8 text, or it is cut "
         "short; if it is a table, save it as CSV with the encoding UTF-8");
  }
  return {is_json_lines(start) ? json_lines_grid(path)
          : is_arff(path)      ? arff_grid(path)
                               : text_grid(path, find_separator(path))};
}

Grid column_of_labels(const Array& array, Index column) {
  const auto labels = labels_in(array, column);
  if (!labels) {
    fail(array.description(), " is neither a list of labels nor a one-hot matrix");
  }
  const auto held = std::make_shared<const Labels>(*labels);
  std::vector<Record> rows;
  for (const std::string& label : *held) {
    rows.push_back({{{label, NAN, true}}, std::ssize(rows) + 1});
  }
  Grid grid = Grid::of(std::move(rows), held);
  grid.is_tidy = true;
  grid.width = 1;
  return grid;
}

} // namespace

std::string first_bytes(const fs::path& path) {
  if (!fs::exists(path)) {
    fail<FileError>("no such file or folder");
  }
  if (!fs::is_regular_file(path)) {
    fail("this is not a regular file; save the data to one");
  }
  std::string start = ByteSource(path).read(4096);
  if (start.empty()) {
    fail("the file is empty");
  }
  return start;
}

void naming(const fs::path& path, const std::function<void()>& work) {
  const std::string prefix = path.empty() ? "" : path.string() + ": ";
  try {
    work();
  } catch (const OptionError&) {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const FileError& error) {
    fail<FileError>(prefix, message_of(error));
  } catch (const Error& error) {
    fail(std::string_view(error.what()).starts_with(prefix) ? "" : prefix, message_of(error));
  } catch (const fs::filesystem_error& error) {
    fail<FileError>((error.path1().empty() ? path : error.path1()).string(), ": ",
                    error.code().message());
  }
}

const Arrays& Sources::arrays(const fs::path& path) {
  if (!arrays_.contains(path) && !grids_.contains(path)) {
    const std::string start = first_bytes(path);
    arrays_[path] = is_idx(start)                            ? Arrays{read_idx(path)}
                    : is_npy(start)                          ? Arrays{read_npy(path)}
                    : is_zip(start) && !is_xlsx(start, path) ? read_npz(path)
                    : is_mat(start, path)                    ? read_mat(path)
                                                             : Arrays();
  }
  return arrays_[path];
}

const std::vector<Grid>& Sources::grids(const fs::path& path, const std::string& sheet) {
  return grids_.contains(path) ? grids_[path] : grids_[path] = open_grids(path, sheet);
}

Labels Sources::head(const fs::path& path, Index rows) {
  constexpr Index most_cells = 1000;
  Labels cells;
  naming(path, [&] {
    for (const Grid& grid : grids(path)) {
      cells.insert(cells.end(), grid.names.begin(), grid.names.end());
      for (const Record& row : grid.first_rows(rows, most_cells)) {
        std::ranges::copy(row.texts(), std::back_inserter(cells));
      }
    }
  });
  return cells;
}

Grid Sources::table(const fs::path& path, const TablePlan& plan) {
  if (const Arrays& all = arrays(path); !all.empty()) {
    return column_of_labels(array_named(all, plan.sheet), plan.values);
  }
  const std::vector<Grid>& all = grids(path, plan.sheet);
  const auto grid = std::ranges::find(all, plan.sheet, &Grid::sheet);
  if (grid == all.end() || (grid->separator == 0) != (plan.separator == 0)) {
    fail("the plan is for ",
         plan.sheet.empty() ? "another format" : "the sheet '" + plan.sheet + "'",
         ", which this file lacks; write a plan for this file");
  }
  return reshaped(plan.separator != 0 ? text_grid(path, plan.separator) : *grid, plan);
}

std::optional<Labels> labels_in(const Array& array, Index column, Index samples) {
  if (!array.read) {
    Labels labels = array.text;
    std::ranges::replace_if(labels, means_no_label, "");
    return labels.empty() ? std::nullopt : std::optional(labels);
  }
  if (column == 0 && array.rank() > 1) {
    return array.shape.size() == 2 ? one_hot_labels(array) : std::nullopt;
  }
  if (column == 0 && !names_labels(array.name) &&
      std::ranges::any_of(array.values(), [](double v) { return std::isinf(v); })) {
    return std::nullopt;
  }
  const Index count = column == 0   ? array.size()
                      : samples > 0 ? samples
                                    : std::ranges::max(array.shape);
  const Index width = array.size() / std::max<Index>(count, 1);
  if (column < 0 || column > width ||
      (column > 0 && (array.shape.size() != 2 || std::ranges::count(array.shape, count) == 0))) {
    fail(array.description(), " has no column ", column, " with a value for each sample");
  }
  const bool is_contiguous = column == 0 || (array.shape[0] == count) == array.column_major;
  const Index first = std::max<Index>(column - 1, 0);
  Labels labels;
  for (Index i = 0; i < count; ++i) {
    labels.push_back(array.label(is_contiguous ? first * count + i : i * width + first));
  }
  return labels;
}

const Array& array_named(const Arrays& arrays, const std::string& name) {
  const auto found = std::ranges::find_if(arrays, [&](const Array& array) {
    return array.name == name || array.name == name + ".data";
  });
  if (found == arrays.end()) {
    Labels all;
    std::ranges::transform(arrays, std::back_inserter(all), &Array::description);
    fail("there is no variable '", name, "'; the file has ", listed(all));
  }
  return *found;
}

} // namespace vicinal
