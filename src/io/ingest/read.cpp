// Tells the formats apart.
#include "base/fail.hpp"
#include "io/formats/picture.hpp"
#include "io/ingest/readers.hpp"
#include "io/ingest/spectra.hpp"
#include "io/ingest/variables.hpp"

#include <regex>

namespace vicinal {
namespace {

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

using ReadArrays = Arrays (*)(const fs::path&);

ReadArrays array_format_of(std::string_view start, const fs::path& path) {
  if (is_idx(start)) {
    return [](const fs::path& own) { return Arrays{read_idx(own)}; };
  }
  if (is_npy(start)) {
    return [](const fs::path& own) { return Arrays{read_npy(own)}; };
  }
  return is_zip(start) && !is_xlsx(start, path) ? read_npz
         : is_mat(start, path)                  ? read_mat
                                                : nullptr;
}

/// Nothing, if the format does not hold arrays.
std::optional<Arrays> read_arrays(const fs::path& path) {
  const ReadArrays read = array_format_of(first_bytes(path), path);
  return read != nullptr ? std::optional(read(path)) : std::nullopt;
}

/// The file that `labels` names, or the one that goes with IDX pictures by custom.
struct SecondFile {
  SecondFile(const fs::path& data, const ReadOptions& options) {
    static const std::regex idx_images(R"(images([-.])idx3)");
    fs::path path = options.labels;
    if (const std::string name = data.filename().string();
        path.empty() && std::regex_search(name, idx_images)) {
      path = data.parent_path() / std::regex_replace(name, idx_images, "labels$1idx1");
      if (!fs::exists(path)) { // one of the two may be unpacked
        path = path.extension() == ".gz" ? path.replace_extension() : path += ".gz";
      }
    }
    if (std::error_code absent; fs::is_regular_file(path, absent)) {
      naming(path, [&] {
        arrays = read_arrays(path).value_or(Arrays());
        table =
            arrays.empty() ? std::optional(LabelTable::read(open_table(path), path)) : std::nullopt;
      });
    }
  }

  [[nodiscard]] Arrays as_arrays(Collector& collector) const {
    if (!table) {
      return arrays;
    }
    const Labels labels = table->in_order(collector);
    return {{.name = table->file,
             .shape = {std::ssize(labels)},
             .read = [](Index, std::span<double> out) { std::ranges::fill(out, 0); },
             .label = [labels](Index place) { return labels[place]; }}};
  }
  [[nodiscard]] std::optional<LabelTable> as_table() const {
    return arrays.empty() ? table : LabelTable{arrays.front().name, only_labels(arrays)};
  }

  Arrays arrays;
  std::optional<LabelTable> table;
};

/// For data that has no columns or variables.
std::optional<LabelTable> label_file(const ReadOptions& options) {
  auto table = SecondFile({}, options).as_table();
  if (!table && !options.labels.empty() && options.labels != "none") {
    fail<OptionError>(Hint{"labels", options.labels},
                      ": there is no such file, and this data has no columns; for labels in the "
                      "files' names, see ",
                      Hint{"label_pattern"});
  }
  return table;
}

void read_array_file(Collector& collector, const fs::path& path) {
  const ReadOptions& options = collector.options;
  Arrays arrays = read_arrays(path).value();
  if (std::erase_if(arrays, [&](const Array& array) {
        return !options.groups.empty() && array.name == options.groups;
      }) > 0) {
    collector.plan.assign(Role::group, "variable", options.groups);
  }
  collect_arrays(collector, arrays, SecondFile(path, options).as_arrays(collector));
}

void read_series_file(Collector& collector, const fs::path& path) {
  if (const std::string& labels = collector.options.labels; !labels.empty() && labels != "none") {
    fail<OptionError>(Hint{"labels"}, " does not apply to .ts files, which have their own");
  }
  collect_series(collector, read_ts(path));
}

void read_libsvm_file(Collector& collector, const fs::path& path) {
  if (label_file(collector.options)) {
    fail<OptionError>(Hint{"labels"}, " does not apply to LIBSVM files, which have their own");
  }
  read_libsvm(collector, path);
}

/// One of text may also be a list of files.
void read_table_file(Collector& collector, const fs::path& path) {
  const ReadOptions& options = collector.options;
  const TableSource table = open_table(path, options.variable);
  if (is_zip(first_bytes(path))) {
    collector.plan.heed({"variable"});
  }
  if (auto files = table.is_text ? list_named_files(collector, path) : std::nullopt) {
    label_as_told(collector, *files, SecondFile({}, options).as_table());
    collect_files(collector, *files);
  } else {
    read_table(collector, table, SecondFile(path, options).as_table());
  }
}

/// For a file that holds a whole data set. `start` is its first bytes.
struct Reader {
  bool (*is_mine)(std::string_view start, const fs::path& path);
  void (*read)(Collector&, const fs::path&);
};

bool is_plain_text(std::string_view start) { return start.find('\0') == std::string_view::npos; }

constexpr std::array<Reader, 4> readers{
    {{[](std::string_view start, const fs::path& path) {
        return array_format_of(start, path) != nullptr;
      },
      read_array_file},
     {[](std::string_view start, const fs::path& path) {
        return is_plain_text(start) && is_ts(path);
      },
      read_series_file},
     {[](std::string_view start, const fs::path& path) {
        return is_plain_text(start) && !is_arff(path) && !is_json_lines(start) && is_libsvm(path);
      },
      read_libsvm_file},
     {[](std::string_view, const fs::path&) { return true; }, read_table_file}}};

void read_file(Collector& collector, const fs::path& path) {
  const std::string start = first_bytes(path);
  std::ranges::find_if(readers, [&](const Reader& reader) {
    return reader.is_mine(start, path);
  })->read(collector, path);
}

void read_folder(Collector& collector, const fs::path& folder) {
  const std::vector<SampleFiles> parts =
      list_folder(collector, folder, label_file(collector.options));
  for (const SampleFiles& part : parts) {
    if (&part != parts.data()) {
      collector.start_test_part();
    }
    collect_files(collector, part);
  }
}

/// Single files in a row are read together, like a folder.
void read_paths(Collector& collector, const std::vector<fs::path>& paths) {
  SampleFiles waiting;
  const auto read_waiting = [&] {
    if (!waiting.empty()) {
      label_as_told(collector, waiting, label_file(collector.options));
      naming(waiting.size() == 1 ? waiting[0].path : fs::path(),
             [&] { collect_files(collector, waiting); });
      waiting.clear();
    }
  };
  for (const fs::path& given : paths) {
    const fs::path path = envi_header_of(given).value_or(given);
    if (path != given && std::ranges::count(paths, path) > 0) {
      continue;
    }
    bool is_sample = false;
    naming(path, [&] {
      is_sample = !fs::is_directory(path) && (!picture_format(first_bytes(path)).empty() ||
                                              is_lone_spectrum(path, collector.options));
    });
    if (is_sample) {
      waiting.push_back({path});
      continue;
    }
    read_waiting();
    naming(path, [&] {
      const Index before = collector.count();
      fs::is_directory(path) ? read_folder(collector, path) : read_file(collector, path);
      if (collector.count() == before) {
        fail("there are no samples");
      }
    });
  }
  read_waiting();
}

/// Unless a table's column gave them.
void read_groups(Collector& collector, const fs::path& source) {
  const std::string& where = collector.options.groups;
  Dataset& data = collector.data;
  if (where.empty() || !data.groups.empty()) {
    return;
  }
  const bool are_files =
      !data.names.empty() && fs::exists(data.names[0].substr(0, data.names[0].rfind('#')));
  if (const auto table = SecondFile({}, {.labels = where}).as_table();
      table && are_files && !table->keys.empty()) {
    SampleFiles files;
    std::ranges::transform(data.names, std::back_inserter(files),
                           [](const std::string& name) { return SampleFile{name}; });
    label_as_told(collector, files, table);
    std::ranges::transform(files, std::back_inserter(data.groups),
                           [](const SampleFile& file) { return *file.label; });
  } else if (table) {
    data.groups = table->in_order(collector);
  } else if (are_files) {
    data.groups = groups_of_files(data.names, where);
  } else {
    Arrays arrays = fs::is_regular_file(source) ? read_arrays(source).value_or(Arrays()) : Arrays();
    std::erase_if(arrays, [&](const Array& array) { return array.name != where; });
    if (arrays.empty()) {
      fail<OptionError>(Hint{"groups", where}, ": there is no such variable or file");
    }
    data.groups = only_labels(arrays);
  }
}

/// A table of `suggest` names files as they were given, and rows by their numbers.
Reading read_partly_labelled(const std::vector<fs::path>& paths, const ReadOptions& options) {
  ReadOptions unlabelled = options;
  unlabelled.labels = "none";
  unlabelled.unlabelled = true;
  Reading reading = read_all(paths, unlabelled);
  Dataset& data = reading.data;
  SampleFiles samples;
  for (Index i = 0; i < data.samples.rows; ++i) {
    samples.push_back({data.names.empty() ? std::to_string(i + 1) : data.names[i]});
  }
  LabelTable table = label_file(options).value();
  std::erase_if(table.keys, [](const auto& key) { return lower_case(key.name) != "sample"; });
  Collector collector(unlabelled);
  label_as_told(collector, samples, table);
  data.labels.clear();
  std::ranges::transform(samples, std::back_inserter(data.labels),
                         [](const SampleFile& sample) { return *sample.label; });
  std::erase_if(reading.notes, [](const Note& note) { return note.type == Note::Type::no_labels; });
  std::ranges::copy(collector.notes, std::back_inserter(reading.notes));
  return reading;
}

} // namespace

TableSource open_table(const fs::path& path, const std::string& sheet) {
  const std::string start = first_bytes(path);
  if (is_xlsx(start, path)) {
    return open_xlsx(path, sheet);
  }
  if (start.starts_with("\xD0\xCF\x11\xE0")) {
    fail("this is an old Excel file, or another from Office; save it as .xlsx or CSV");
  }
  if (!is_plain_text(start)) {
    fail("this is not a MAT, NPY, NPZ, IDX or .xlsx file, a picture, or UTF-8 text, or it is cut "
         "short; if it is a table, save it as CSV with the encoding UTF-8");
  }
  return is_json_lines(start) ? open_json_lines(path)
         : is_arff(path)      ? open_arff(path)
                              : open_text_table(path);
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
    fail(prefix, message_of(error));
  } catch (const fs::filesystem_error& error) {
    fail<FileError>((error.path1().empty() ? path : error.path1()).string(), ": ",
                    error.code().message());
  }
}

bool is_suggestion_table(const fs::path& path) {
  if (std::error_code absent; !fs::is_regular_file(path, absent)) {
    return false;
  }
  const auto table = SecondFile({}, {.labels = path}).table;
  return table && std::ranges::any_of(table->keys, [](const LabelTable::Key& key) {
           return lower_case(key.name) == "suggestion";
         });
}

void collect_files(Collector& collector, const SampleFiles& files) {
  if (files.empty()) {
    fail("there are no samples");
  }
  for (const SampleFile& file : files) {
    collector.plan.assign(Role::sample, "file", file.path);
  }
  const SampleFile& first = files.front();
  const std::string start =
      !first.picture && fs::is_regular_file(first.path) ? ByteSource(first.path).read(128) : "";
  if (is_npy(start)) {
    collect_vectors(collector, files);
  } else if (!start.empty() && picture_format(start).empty() && may_be_spectrum(first.path)) {
    collect_spectra(collector, files);
  } else {
    collect_pictures(collector, files);
  }
}

Reading collect(const ReadOptions& options, const std::function<void(Collector&)>& fill,
                const Collector::Consumer& consumer) {
  try {
    Collector collector(options, consumer);
    fill(collector);
    return {collector.finish(), collector.notes, collector.plan};
  } catch (const MixedSizes& mixed) {
    ReadOptions resizing = options;
    resizing.resize = mixed.size;
    return collect(
        resizing,
        [&](Collector& collector) {
          collector.note(Note::Type::decision, mixed.reason);
          fill(collector);
        },
        consumer);
  }
}

Reading read_all(const std::vector<fs::path>& paths, const ReadOptions& options,
                 const Collector::Consumer& consumer, const Collector::Damage& damage,
                 const Collector::Excuse& excuse) {
  if (!consumer && is_suggestion_table(options.labels)) {
    return read_partly_labelled(paths, options);
  }
  Reading reading = collect(
      options,
      [&](Collector& collector) {
        collector.damage = damage;
        collector.excuse = excuse;
        read_paths(collector, paths);
        if (!consumer) {
          read_groups(collector, paths.front());
        }
      },
      consumer);
  if (const Dataset& data = reading.data;
      !consumer && !options.groups.empty() &&
      (std::ssize(data.groups) != data.samples.rows || std::ranges::count(data.groups, "") > 0)) {
    fail(Hint{"groups", options.groups}, " names the groups of ",
         std::ssize(data.groups) - std::ranges::count(data.groups, ""), " samples, but there are ",
         data.samples.rows);
  }
  if (paths.size() > 1) {
    reading.data.split.reset();
  }
  return reading;
}

std::vector<Split> read_splits(const fs::path& path, Index samples) {
  std::vector<Split> splits;
  const bool is_folder = fs::is_directory(path);
  for (const fs::path& file : is_folder ? sorted_entries(path) : std::vector{path}) {
    naming(file, [&] {
      const bool clutter = is_folder && (is_hidden(file) || !fs::is_regular_file(file));
      if (const auto arrays = clutter ? std::nullopt : read_arrays(file)) {
        const auto split = find_split(*arrays, samples);
        if (!split) {
          fail("there is no split here: it needs index vectors such as trainIdx and testIdx");
        }
        splits.push_back(*split);
      }
    });
  }
  if (splits.empty()) {
    fail(path.string(), ": there are no MAT or NPZ files of splits here");
  }
  return splits;
}

} // namespace vicinal
