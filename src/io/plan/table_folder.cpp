// Tells a folder of tables from one of spectra or recordings, which may be CSV files too.
#include "base/fail.hpp"
#include "io/formats/names.hpp"
#include "io/formats/recording.hpp"
#include "io/plan/planner.hpp"
#include "numeric/power_spectra.hpp"
#include "tasks/inspect/verdicts.hpp"

namespace vicinal {
namespace {

/// Several named columns of measurements, which neither a clock nor a rhythm makes a series.
bool holds_plain_rows(const fs::path& path, const ReadOptions& options) {
  constexpr Index enough = 2048;
  if (!holds_recording(path, options)) {
    return false;
  }
  const Recording own = open_recording(path, options.variable, decimal_mark(options));
  const Mat channels = own.next(enough).transpose();
  return own.rate == 0 && own.names.size() > 1 &&
         oscillation_of(Mat::Map(channels.data(), 1, channels.size()), own.channels, true) !=
             Oscillation::plain;
}

/// The wanted column, or else one with a usual name.
bool has_target(const Planner& planner, const fs::path& path) {
  const auto is_target = [&](const std::string& name) {
    return !planner.wanted().empty()   ? planner.wants(name)
           : inspects(planner.options) ? says_good(name).has_value()
                                       : names_label_column(name);
  };
  return std::ranges::any_of(planner.sources.head(path, 5), is_target);
}

/// A file that has a label is one group of that class, and any other is a class by its name. A
/// query's name counts only if the model knows it.
SampleFiles with_classes(SampleFiles files, const ReadOptions& options) {
  const auto& model = options.expected;
  for (SampleFile& file : files) {
    const std::string stem = file.path.stem().string();
    file.group = file.label ? stem : "";
    file.label = file.label.value_or(stem);
    if (model && !model->adds_categories && std::ranges::count(model->classes, file.label) == 0) {
      file.label.reset();
    }
  }
  return files;
}

} // namespace

std::vector<fs::path> tables_in(const fs::path& folder, const ReadOptions& options) {
  static const std::set<std::string> endings{".csv", ".tsv", ".txt", ".dat", ".data"};
  std::vector<fs::path> tables;
  for (const fs::path& path : sorted_entries(folder)) {
    if (is_hidden(path) || is_excluded(path, folder, options) || extension_of(path) == ".md" ||
        lower_case(path.stem().string()).starts_with("readme")) {
      continue;
    }
    if (!fs::is_regular_file(path) || !endings.contains(extension_of(path))) {
      return {};
    }
    tables.insert(tables.end(), fs::file_size(path) > 0 ? 1 : 0, path);
  }
  return tables;
}

SampleFiles tables_of_rows(const Planner& planner, const fs::path& folder) {
  const ReadOptions& options = planner.options;
  const auto& model = options.expected;
  const std::vector<fs::path> paths = tables_in(folder, options);
  if (paths.size() < 2 || window_of(options) != 0 || options.recordings == true ||
      !planner.labels_file().empty() || (model && model->schema.columns.empty())) {
    return {};
  }
  SampleFiles files;
  std::ranges::transform(paths, std::back_inserter(files),
                         [](const fs::path& path) { return SampleFile{path}; });
  const auto have_target = [&] {
    return std::ranges::all_of(paths, std::bind_front(has_target, std::cref(planner)));
  };
  if (!planner.wanted().empty()) {
    return have_target() ? files : SampleFiles();
  }
  // A column of verdicts must not pass for a channel of a good recording.
  const auto is_recording = [&](const fs::path& path) { return holds_recording(path, options); };
  if (inspects(options) && std::ranges::all_of(paths, is_recording) && have_target()) {
    return files;
  }
  // Names such as walk_1 and walk_2 make each file one sample of its class.
  SampleFiles named = files;
  Planner trial{options, planner.sources};
  const bool are_told = model || options.layout == "rows" || options.layout == "columns";
  if (!are_told && (inspects(options) || !options.label_pattern.empty())) {
    return {};
  }
  const bool are_numbered = label_as_told(trial, named, {}) || label_by_name(trial, named);
  const auto is_plain = [&](const fs::path& path) { return holds_plain_rows(path, options); };
  if (!are_told && (are_numbered || !std::ranges::all_of(paths, is_plain))) {
    return {};
  }
  if (inspects(options) || wants_numbers(options) || options.labels == "none" || have_target()) {
    return files;
  }
  return with_classes(named, options);
}

} // namespace vicinal
