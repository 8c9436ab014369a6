// Finds and prepares an experiment's data.
#include "base/fail.hpp"
#include "base/platform/platform.hpp"
#include "io/formats/files.hpp"
#include "io/formats/picture.hpp"
#include "pipeline/selection/groups.hpp"
#include "tools/experiments/experiment.hpp"
#include "vicinal/read.hpp"

namespace vicinal {
namespace {

/// In the folder, or in one directly below it.
std::optional<fs::path> find_data_file(const fs::path& folder, const std::string& pattern,
                                       int depth = 1) {
  for (const fs::path& path : sorted_entries(folder)) {
    if (is_regular_file(path) && fits_wildcards(pattern, path.filename())) {
      return path;
    }
    if (auto found = depth > 0 && is_directory(path) ? find_data_file(path, pattern, depth - 1)
                                                     : std::nullopt) {
      return found;
    }
  }
  return std::nullopt;
}

Condition listed_points(const Json& classes) {
  Dataset data;
  for (std::size_t c = 0; c < classes.size(); ++c) {
    for (const std::vector<float> point : classes[c]) {
      data.samples.values.insert(data.samples.values.end(), point.begin(), point.end());
      data.samples.cols = std::ssize(point);
      data.labels.push_back(std::to_string(c));
    }
  }
  data.samples.rows = std::ssize(data.labels);
  return {data, {{all_indices(data.samples.rows), all_indices(data.samples.rows)}}};
}

void keep_first_classes(Dataset& data, Index count) {
  Labels names;
  const Classes classes = number_classes(data.labels, names);
  Indices rows = all_indices(data.samples.rows);
  std::erase_if(rows, [&](Index i) { return classes.of[i] >= count; });
  keep_rows(data, rows);
}

void resize_pictures(Dataset& data, const ImageShape& from, const ImageShape& to) {
  if (data.samples.cols != from.size()) {
    fail("this experiment needs pictures of ", from.size(), " pixels, and the data has ",
         data.samples.cols);
  }
  Mat resized(data.samples.rows, to.size());
  for (Index i = 0; i < resized.rows(); ++i) {
    resized.row(i) = conform(Picture::of(data.samples.row(i).data(), from), to);
  }
  data.samples = exported(resized);
}

} // namespace

std::optional<Condition> load_condition(const Json& column, int repeats, const Protocol& protocol) {
  const Json& source = experiment_catalogue()["data"].at(column.at("data"));
  if (source.contains("classes")) {
    return listed_points(source["classes"]);
  }
  const auto file = find_data_file(protocol.data, source.at("file"));
  if (!file) {
    return std::nullopt;
  }
  Dataset data = read_dataset(*file);
  const Index per_class = column.value("per_class", 0);
  if (data.labels.empty() || (per_class == 0 && !data.split)) {
    fail(file->string(), " lacks the labels or the split that this experiment needs");
  }
  if (column.contains("classes")) {
    keep_first_classes(data, column["classes"]);
  }
  if (column.contains("resize")) {
    const Json& sizes = column["resize"];
    resize_pictures(data, {sizes[0][0], sizes[0][1]}, {sizes[1][0], sizes[1][1]});
  }

  const fs::path published = file->parent_path() / concat(per_class, "Train");
  const bool own_folder =
      !equivalent(file->parent_path(), protocol.data); // or they may be another set's
  std::vector<Split> splits =
      per_class == 0 ? std::vector{*data.split}
      : own_folder && is_directory(published)
          ? read_splits(published, data.samples.rows)
          : splits_per_class(classes_of(data), per_class, repeats, protocol.seed);
  return Condition{std::move(data), std::move(splits)};
}

} // namespace vicinal
