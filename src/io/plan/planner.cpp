// Tells the formats apart.
#include "io/plan/planner.hpp"

#include "base/fail.hpp"
#include "io/formats/names.hpp"
#include "io/formats/recording.hpp"
#include "io/formats/spectrum.hpp"
#include "model/front_end.hpp"
#include "numeric/power_spectra.hpp"

namespace vicinal {
namespace {

/// Two columns of whole numbers may also be ids and their labels.
bool could_be_labelled_ids(const Trace& trace) {
  constexpr std::size_t few = 10;
  const auto is_whole = [](double value) { return value == std::floor(value); };
  const std::size_t distinct = std::set(trace.values.begin(), trace.values.end()).size();
  return 4 * distinct <= trace.values.size() && std::ranges::all_of(trace.values, is_whole) &&
         !names_axis(trace.axis_heading) &&
         (distinct <= few || std::ranges::all_of(trace.axis, is_whole));
}

bool is_lone_spectrum(const fs::path& path, const Planner& planner) {
  const ReadOptions& options = planner.options;
  const auto& model = options.expected;
  if (!options.layout.empty() || !options.drop.empty() || (model && model->features <= 8) ||
      !planner.wanted().empty() || !may_be_spectrum(path) ||
      first_statement(path).starts_with('@')) {
    return false;
  }
  const Index columns = columns_of_numbers(path);
  if (columns == wide_map_columns || (model && !model->schema.axis.empty() && columns == 2)) {
    return true; // so that its faults are named
  }
  try {
    const std::string kept = model ? model->schema.variable : "";
    const Spectra first = read_spectra(path, options.variable.empty() ? kept : options.variable,
                                       decimal_mark(options))
                              .front();
    return std::ssize(first.axis) >= shortest_signal && is_axis(first.axis) &&
           !could_be_labelled_ids(first.trace(0)) && (columns == 2 || !first.choice.empty());
  } catch (const Error&) { // it comes up again as the file is read as a table
    return false;
  }
}

bool is_read_as_spectrum(const fs::path& path, const ReadOptions& options) {
  try {
    return read_spectra(path, options.variable, decimal_mark(options)).at(0).has_places;
  } catch (const Error&) {
    return false;
  }
}

/// Several files of a fast sensor, as a shell gives them for a folder's. A log is slower.
bool are_recordings(const std::vector<fs::path>& paths, const ReadOptions& options) {
  constexpr double least_rate = 20;
  return paths.size() > 2 && !options.expected && options.target.empty() &&
         holds_recording(paths[0], options) && !names_sound(paths[0]) &&
         open_recording(paths[0], options.variable, decimal_mark(options)).rate >= least_rate;
}

/// On its own, a file of numbers is a data set, unless a window or a model says otherwise.
bool is_lone_recording(const fs::path& path, const ReadOptions& options) {
  const auto& model = options.expected;
  if (is_sound(first_bytes(path)) || names_sound(path)) {
    return true;
  }
  if ((options.window == 0 && (!model || model->schema.channels == 0)) ||
      !holds_recording(path, options)) {
    return false;
  }
  if (!model) {
    return true;
  }
  // A table with a series in each row is wider. An array of a few such rows only looks like
  // channels.
  const Index channels =
      open_recording(path, options.variable.empty() ? model->schema.variable : options.variable,
                     decimal_mark(options))
          .channels;
  return channels == model->schema.channels ||
         (model->schema.frame > 0 && channels < PowerSpectra::fewest_points &&
          !is_npy(first_bytes(path)));
}

/// Plans a folder, or a file that holds a whole data set.
void plan_path(Planner& planner, const fs::path& path) {
  if (fs::is_directory(path)) {
    plan_folder(planner, path);
    return;
  }
  if (!planner.sources.arrays(path).empty()) {
    plan_arrays(planner, path);
    return;
  }
  const std::string start = first_bytes(path);
  const bool is_text =
      start.find('\0') == std::string::npos && !is_json_lines(start) && !is_arff(path);
  if (is_text && (is_ts(path) || is_libsvm(path))) {
    planner.plan.format = is_ts(path) ? Plan::Format::series : Plan::Format::libsvm;
    if (!planner.labels_file().empty() || !planner.wanted().empty()) {
      fail<OptionError>(Hint{planner.options.target.empty() ? "labels" : "target"},
                        " does not apply to .ts and LIBSVM files, which have their own labels");
    }
  } else if (!is_text || !plan_list(planner, path)) {
    plan_table(planner, path);
  }
}

/// A later table with the same columns must give them the same roles.
void follow(Plan& plan, const Plan& first) {
  if (std::ranges::equal(plan.table.columns, first.table.columns, {}, &Item::name, &Item::name)) {
    for (std::size_t j = 0; ColumnPlan & column : plan.table.columns) {
      const NumberFormat own = column.format;
      column = first.table.columns[j++];
      column.format = own;
    }
  }
}

} // namespace

fs::path Planner::labels_file() const {
  std::error_code absent;
  return fs::is_regular_file(options.labels, absent) ? options.labels : "";
}

std::string Planner::wanted() const {
  return !options.target.empty() || options.labels == "none" || !labels_file().empty()
             ? options.target
             : options.labels;
}

Labels Planner::wanted_parts() const {
  return !wanted().empty()  ? split_line(wanted(), ',').texts()
         : options.expected ? options.expected->schema.targets
                            : Labels();
}

bool Planner::wants(const std::string& name) const {
  return !name.empty() && (name_key(name) == name_key(wanted()) ||
                           std::ranges::count(wanted_parts(), name_key(name), name_key) > 0);
}

Index Planner::position_of(const std::string& name, Index k, Index count) const {
  const Labels known = options.expected ? options.expected->schema.targets : Labels();
  const auto found = std::ranges::find(known, name_key(name), name_key);
  if (count > 1 && (options.quantities == false || inspects(options))) {
    fail(Hint{"target", wanted()}, " names ", count,
         " columns; only quantities are learned several at a time",
         Remedies{{{"target", wanted_parts().front()}}});
  }
  return found != known.end() ? found - known.begin() + 1 : count > 1 ? k + 1 : 0;
}

bool wants_numbers(const ReadOptions& options) {
  return options.quantities.value_or(false) ||
         (options.expected && options.expected->model &&
          task_of(*options.expected->model).info.learns_numbers);
}

bool inspects(const ReadOptions& options) {
  return options.inspection || (options.expected && options.expected->model &&
                                task_of(*options.expected->model).info.finds_faults);
}

bool suits_model(const ReadOptions& options, Index features) {
  const auto& model = options.expected;
  return model && features > 0 &&
         (features == model->features ||
          (model->schema.frame > 0 &&
           features == std::ranges::count(model->schema.source_columns, 'f')) ||
          features == std::ssize(model->schema.whole_axis));
}

bool may_be_spectrum(const fs::path& path) {
  const std::string start = ByteSource(path).read(4096);
  // Some instruments pad the names in their text with zeros.
  const bool is_binary = start.find('\0') != std::string::npos &&
                         std::ranges::any_of(start, [](char c) { return c > 0 && c < '\t'; });
  return has_spectrum_format(path) ||
         ((!is_binary || is_zip(start)) && columns_of_numbers(path) > 0);
}

Index window_of(const ReadOptions& options) {
  return options.window != 0 || !options.expected ? options.window
                                                  : options.expected->schema.window;
}

bool holds_recording(const fs::path& path, const ReadOptions& options) {
  const std::string start = fs::is_regular_file(path) ? ByteSource(path).read(4096) : "";
  if (is_sound(start) || names_sound(path)) {
    return true;
  }
  const auto& model = options.expected;
  if ((model && model->schema.channels == 0) || !picture_format(start).empty() ||
      has_spectrum_format(path)) {
    return false;
  }
  try {
    constexpr Index enough = 2048;
    const Recording own = open_recording(
        path, options.variable.empty() && model ? model->schema.variable : options.variable,
        decimal_mark(options));
    if (model || options.window != 0 || options.recordings == true || is_mat(start, path)) {
      return true;
    }
    // A spectrum lies along an axis, and so does a chromatogram, though that is time.
    const Mat channels = own.next(enough).transpose();
    const auto is_an_axis = [](const auto& values) {
      return is_axis({values.begin(), values.end()});
    };
    return !is_npy(start) && !own.has_axis &&
           std::ranges::none_of(channels.rowwise(), is_an_axis) &&
           (oscillation_of(Mat::Map(channels.data(), 1, channels.size()), own.channels, true) ==
                Oscillation::plain ||
            (own.channels > 1 && !is_read_as_spectrum(path, options)));
  } catch (const Error&) { // another reader will say what is wrong with it
    return false;
  }
}

bool is_sample_file(const fs::path& path, const Planner& planner) {
  return !fs::is_directory(path) &&
         (is_lone_recording(path, planner.options) || !picture_format(first_bytes(path)).empty() ||
          has_spectrum_format(path) || is_lone_spectrum(path, planner));
}

std::vector<Planned> plan_all(const std::vector<fs::path>& paths, const ReadOptions& options,
                              Sources& sources) {
  std::vector<Planned> all;
  const auto add = [&](const fs::path& path, const std::function<void(Planner&)>& work) {
    Planner planner{options, sources};
    naming(path, [&] { work(planner); });
    follow(planner.plan, all.empty() ? planner.plan : all[0].plan);
    all.push_back(
        {path, std::move(planner.plan), planner.notes, planner.heeded, planner.specimens});
  };
  SampleFiles waiting;
  const auto add_waiting = [&] {
    if (!waiting.empty()) {
      add("", [&](Planner& planner) { plan_files(planner, std::exchange(waiting, {})); });
    }
  };
  bool is_fast = false;
  naming(paths[0], [&] { is_fast = are_recordings(paths, options); });
  for (const fs::path& given : paths) {
    const fs::path path = envi_header_of(given).value_or(given);
    if (path != given && std::ranges::count(paths, path) > 0) {
      continue;
    }
    bool is_sample = false;
    naming(path, [&] {
      is_sample = (is_fast && !fs::is_directory(path)) || is_sample_file(path, {options, sources});
    });
    if (is_sample) {
      waiting.push_back({path});
    } else {
      add_waiting();
      const SampleFiles tables =
          fs::is_directory(path) ? tables_of_rows({options, sources}, path) : SampleFiles();
      for (const SampleFile& table : tables) {
        add(table.path, [&](Planner& planner) {
          plan_table(planner, table.path, table);
          planner.heeded.insert("exclude");
        });
      }
      if (tables.empty()) {
        add(path, [&](Planner& planner) { plan_path(planner, path); });
      }
    }
  }
  add_waiting();
  return all;
}

} // namespace vicinal
