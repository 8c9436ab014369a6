// Finds the samples in a folder, and their classes.
#include "base/fail.hpp"
#include "base/platform/platform.hpp"
#include "io/formats/names.hpp"
#include "io/formats/recording.hpp"
#include "io/formats/spectrum.hpp"
#include "io/plan/planner.hpp"

namespace vicinal {
namespace {

constexpr int deepest = 16; // links can form a loop

void skip_file(Planner& planner, const fs::path& name, const std::string& reason,
               By by = By::guess) {
  planner.plan.files.push_back({{name.string(), Role::skip, by, reason}});
}

enum class Holds { pictures, spectra, vectors, recordings };

bool holds_vector(const fs::path& path) { return is_npy(ByteSource(path).read(16)); }

/// Pictures may have files of numbers beside them, and spectra their plots, so the greater number
/// decides. Arrays count only where there is neither.
Holds contents_of(const fs::path& root, const ReadOptions& options, std::string& ending) {
  if (options.expected &&
      (options.expected->schema.image || !options.expected->schema.axis.empty())) {
    return options.expected->schema.image ? Holds::pictures : Holds::spectra;
  }
  std::vector<fs::path> others;
  Index lead = 0; // of the pictures
  using Walk = fs::recursive_directory_iterator;
  for (Walk walk(root, fs::directory_options::follow_directory_symlink |
                           fs::directory_options::skip_permission_denied);
       walk != Walk(); ++walk) {
    if (std::error_code loop; is_hidden(walk->path()) || walk.depth() > 8) {
      walk.disable_recursion_pending();
    } else if (names_picture(walk->path())) {
      ++lead;
    } else if (walk->is_regular_file(loop)) {
      others.push_back(walk->path());
    }
  }
  // Recordings may have a sheet or a read-me beside them, so a few from all over decide.
  std::ranges::sort(others);
  constexpr Index looked_at = 5;
  const Index count = std::min(std::ssize(others), looked_at);
  Index recordings = 0;
  for (Index k = 0; k < count && std::ssize(others) > lead; ++k) {
    recordings +=
        holds_recording(others[(2 * k + 1) * std::ssize(others) / (2 * count)], options) ? 1 : 0;
  }
  if (2 * recordings > count ||
      2 * std::ranges::count_if(others, names_sound) > std::max(lead, std::ssize(others) / 2)) {
    std::map<std::string, Index> counts;
    for (const fs::path& path : others) {
      counts[names_sound(path) ? ".wav" : extension_of(path)] += names_sound(path) ? 4 : 1;
    }
    ending =
        std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
    return Holds::recordings;
  }
  const auto tips_it = [&](const fs::path& path) { return may_be_spectrum(path) && --lead < 0; };
  const bool has_pictures = lead > 0;
  if (std::ssize(others) > lead && std::ranges::any_of(others, tips_it)) {
    return Holds::spectra;
  }
  return !has_pictures && std::ranges::any_of(others, holds_vector) ? Holds::vectors
                                                                    : Holds::pictures;
}

/// By its name, among the `names` of the others in its folder. A class may be called
/// masks too.
bool is_mask(const fs::path& path, const std::set<std::string>& names) {
  const std::string stem = lower_case(path.stem().string());
  static const std::regex marked("(.*?)([_-](cp_)?|^)(masks?|seg|segmentation|gt|label)([_-].*)?");
  if (std::smatch match; names_picture(path) && std::regex_match(stem, match, marked)) {
    const auto is_beside = [&](const std::string& word) {
      return names.contains(match.str(1) + match.str(2) + word + match.str(5));
    };
    if (is_beside("image") || is_beside("img") ||
        (match.length(1) > 0 && !match[5].matched && names.contains(match.str(1)))) {
      return true;
    }
  }

  static const std::set<std::string> beside_images{"masks", "mask", "labels",
                                                   "label", "gt",   "annotations"};
  const auto is_there = [&](const char* name) { return names.contains(name); };
  return (stem == "ground_truth" || stem == "groundtruth" ||
          (beside_images.contains(stem) &&
           std::ranges::any_of(std::array{"images", "image", "imgs", "img"}, is_there))) &&
         fs::is_directory(path);
}

/// The PNGs that have a JPEG's name, if most JPEGs have such a mask or copy. A few are chance.
std::set<fs::path> twins_among(const std::vector<fs::path>& entries) {
  std::set<fs::path> jpegs;
  std::set<fs::path> twins;
  for (const fs::path& path : entries) {
    if (extension_of(path) == ".jpg" || extension_of(path) == ".jpeg") {
      jpegs.insert(path.stem());
    }
  }
  std::ranges::copy_if(entries, std::inserter(twins, twins.end()), [&](const fs::path& path) {
    return extension_of(path) == ".png" && jpegs.contains(path.stem());
  });
  return 2 * twins.size() > jpegs.size() ? twins : std::set<fs::path>();
}

bool is_usual_sheet(const fs::path& path) {
  const std::string name = lower_case(path.filename().string());
  return name == "metadata.csv" || name == "metadata.jsonl" || name == "_classes.csv" ||
         name == "labels.csv";
}

/// The sheet of labels that a folder brings: Hugging Face's, Roboflow's, or one with the target.
fs::path sheet_in(Planner& planner, const fs::path& folder, bool has_files) {
  const std::string wanted = name_key(planner.wanted());
  for (const fs::path& path : sorted_entries(folder)) {
    const std::string name = lower_case(path.filename().string());
    const bool is_usual = is_usual_sheet(path);
    const bool is_table =
        name.ends_with(".csv") || name.ends_with(".tsv") || name.ends_with(".xlsx");
    if ((!is_usual && (wanted.empty() || !is_table)) || is_hidden(path) ||
        !fs::is_regular_file(path) || fs::file_size(path) == 0) {
      continue;
    }
    Labels head;
    naming(path, [&] {
      for (const Grid& grid : planner.sources.grids(path)) {
        head.insert(head.end(), grid.names.begin(), grid.names.end());
        for (const Record& row : grid.first_rows(wanted.empty() ? 1 : 5, 1000)) {
          std::ranges::copy(row.texts(), std::back_inserter(head));
        }
      }
    });
    const auto lists_file = [](const std::string& cell) {
      return names_sample_file(cell.substr(0, cell.find(' ')));
    };
    if (name == "labels.csv" && std::ranges::any_of(head, lists_file)) { // which needs no header
      return path;
    }
    if (wanted.empty()
            ? (name == "_classes.csv" || std::ranges::any_of(head, names_label_column)) &&
                  (has_files || std::ranges::count(head, "file_name") > 0)
            : std::ranges::any_of(head, std::bind_front(&Planner::wants, &planner))) {
      return path;
    }
  }
  return {};
}

class FolderWalk {
public:
  FolderWalk(Planner& planner, fs::path root, fs::path sheet)
      : planner_(planner), options_(planner.options), root_(std::move(root)),
        sheet_(std::move(sheet)), holds_(contents_of(root_, options_, ending_)) {}

  /// The samples in a folder and below it.
  SampleFiles samples(const fs::path& folder, int depth = 0) {
    SampleFiles found;
    std::set<std::string> others;
    bool left_out = false;
    const std::vector<fs::path> entries = sorted_entries(folder);
    std::set<std::string> stems;
    for (const fs::path& path : entries) {
      stems.insert(lower_case(path.stem().string()));
    }
    const std::set<fs::path> twins = twins_among(entries);
    for (const fs::path& path : entries) {
      const std::string name = path.lexically_relative(root_).string();
      if (std::error_code absent; fs::equivalent(path, sheet_, absent)) {
        planner_.plan.files.push_back({{name, Role::target, By::user}});
      } else if (is_excluded(path, root_, options_)) {
        planner_.heeded.insert("exclude");
        skip_file(planner_, name, "left out by a pattern");
        left_out = true;
      } else if (holds_ == Holds::pictures && (is_mask(path, stems) || twins.contains(path))) {
        skip_file(planner_, fs::is_directory(path) ? name + "/" : name,
                  "with masks of other pictures");
        left_out = true;
      } else if (holds_ == Holds::spectra && envi_header_of(path)) {
        planner_.plan.files.push_back({{name, Role::feature, By::file}});
      } else if (!is_hidden(path) && fs::is_directory(path) && depth < deepest) {
        std::ranges::move(samples(path, depth + 1), std::back_inserter(found));
        left_out = true; // it speaks for itself
      } else if (!is_hidden(path) && should_be_sample(path)) {
        found.push_back({path});
      } else {
        constexpr std::array wanted{"a picture", "columns of numbers in UTF-8 text", "an array",
                                    "a recording"};
        skip_file(
            planner_, name,
            concat("(hidden, empty, or not ", wanted.at(static_cast<std::size_t>(holds_)), ")"));
        others.insert(is_hidden(path)        ? "hidden"
                      : path.has_extension() ? extension_of(path)
                                             : "other");
      }
    }
    if (found.empty() && depth > 0 && !left_out) {
      planner_.note(Note::Type::warning, "the folder ", folder.string(), " gives no sample: ",
                    others.empty()
                        ? "it is empty"
                        : concat("it has only ", listed(others, 5), " files, which are not read"));
    }
    return found;
  }

private:
  /// A file that is named as a picture but is none is damaged, and must not be passed over.
  [[nodiscard]] bool should_be_sample(const fs::path& path) const {
    if (!fs::is_regular_file(path) || fs::file_size(path) == 0) {
      return false;
    }
    if (holds_ == Holds::pictures) {
      return names_picture(path) || !picture_format(ByteSource(path).read(128)).empty();
    }
    if (holds_ == Holds::recordings) {
      return (names_sound(path) ? ".wav" : extension_of(path)) == ending_ &&
             !is_usual_sheet(path) && !lower_case(path.stem().string()).starts_with("readme");
    }
    return holds_ == Holds::spectra ? may_be_spectrum(path) : holds_vector(path);
  }

  Planner& planner_;
  const ReadOptions& options_;
  fs::path root_;
  fs::path sheet_;
  /// The ending of the recordings' files, if the folder holds recordings.
  std::string ending_;
  Holds holds_;
};

/// The first `depth` folders from `root` to the file, or as many as there are.
std::string folders_to(const SampleFile& file, const fs::path& root, int depth) {
  fs::path folders;
  for (const fs::path& part : file.path.lexically_relative(root).parent_path()) {
    folders /= depth-- > 0 ? part : fs::path();
  }
  const std::string text = folders.string();
  return text.ends_with('/') ? text.substr(0, text.size() - 1) : text;
}

std::set<std::string> folders_at(const SampleFiles& files, const fs::path& root, int depth) {
  std::set<std::string> names;
  std::ranges::transform(files, std::inserter(names, names.end()),
                         [&](const SampleFile& file) { return folders_to(file, root, depth); });
  return names;
}

/// Goes down through folders that only wrap another, as an unpacked archive has.
fs::path unwrapped(const SampleFiles& files, fs::path root, const ReadOptions& options) {
  for (auto top = folders_at(files, root, 1);
       options.label_depth == 0 && top.size() == 1 && !top.begin()->empty();
       top = folders_at(files, root, 1)) {
    const fs::path inner = root / *top.begin();
    const auto below = folders_at(files, inner, 1);
    // One new class may come in folders of its own, such as one for each day.
    const auto is_known = [&](const std::string& name) {
      return std::ranges::count(options.expected->classes, name) > 0;
    };
    if (below.contains("") ||
        (options.expected && !options.expected->classes.empty() && below.size() > 1 &&
         std::ranges::none_of(below, is_known) && !below.contains("train"))) {
      break;
    }
    root = inner;
  }
  return root;
}

/// A folder of queries that is named as one of the model's classes, unless its files' names tell of
/// such classes; or one of good samples to learn from.
bool label_as_class(Planner& planner, SampleFiles& files, const fs::path& folder) {
  const auto& model = planner.options.expected;
  const auto is_known = [&](const std::optional<std::string>& label) {
    return model && std::ranges::count(model->classes, label) > 0;
  };
  const std::string name = fs::canonical(folder).filename().string();
  if (!is_known(name) && (model || lower_case(name) != "good")) {
    return false;
  }
  SampleFiles named = files;
  if (Planner trial{planner.options, planner.sources};
      label_by_name(trial, named) && std::ranges::any_of(named, is_known, &SampleFile::label)) {
    return false;
  }
  for (SampleFile& file : files) {
    file.label = name;
  }
  planner.note(Note::Type::detail, "labels: the folder names");
  return true;
}

/// False if the files stay without labels.
bool assign_labels(Planner& planner, SampleFiles& files, const fs::path& root,
                   const fs::path& top) {
  if (const fs::path sheet = sheet_in(planner, root, folders_at(files, root, 1).contains(""));
      !sheet.empty()) {
    planner.note(Note::Type::decision, "labels: ", sheet.filename().string());
    return label_as_told(planner, files, sheet);
  }
  refuse_lost_target(planner);
  const int depth = std::max(planner.options.label_depth, 1);
  const auto classes = folders_at(files, root, depth);
  if (classes == std::set<std::string>{""}) {
    return label_as_class(planner, files, root) || label_by_name(planner, files) ||
           label_as_library(planner, files);
  }
  planner.heeded.insert("label_depth");
  for (SampleFile& file : files) {
    if (const std::string label = folders_to(file, root, depth); !label.empty()) {
      file.label = label;
    }
  }
  planner.note(Note::Type::detail, "labels: the folder names");
  if (const auto finer = folders_at(files, root, depth + 1);
      finer.size() > classes.size() && planner.options.label_depth == 0) {
    planner.note(Note::Type::decision, finer.size(), " folders make ", classes.size(),
                 " classes, such as '", *classes.rbegin(), "'; for a class each, give ",
                 Hint{"label_depth", "2"});
  }
  if (planner.needs_labels() && planner.options.labels != "none") {
    std::erase_if(files, [&](const SampleFile& file) {
      if (!file.label) {
        skip_file(planner, file.path.lexically_relative(top), "in no class's folder");
      }
      return !file.label;
    });
  }
  return true;
}

/// The files under the folder of that name, which may go on as in "Train Data", and its path.
std::pair<SampleFiles, fs::path> part_called(const SampleFiles& files, const fs::path& root,
                                             const std::string& name) {
  std::pair<SampleFiles, fs::path> part;
  const std::regex pattern("(seg_)?" + name +
                               R"([ _.-]*(data(.?set)?|set|images?|imgs|files|spectra)?)",
                           std::regex::icase);
  for (const std::string& top : folders_at(files, root, 1)) {
    part.second = part.second.empty() && std::regex_match(top, pattern) ? root / top : part.second;
  }
  for (const SampleFile& file : part.second.empty() ? SampleFiles() : files) {
    if (folders_to(file, root, 1) == part.second.filename()) {
      part.first.push_back(file);
    }
  }
  return part;
}

/// The folder `train`, and the first such as `test` that has its labels. Nothing without a `train`.
std::vector<SampleFiles> split_parts(Planner& planner, const SampleFiles& files,
                                     const fs::path& root, const fs::path& top) {
  auto [train, train_root] = part_called(files, root, "train(ing)?");
  const bool has_classes = !train.empty() && (folders_at(train, train_root, 1).size() > 1 ||
                                              !sheet_in(planner, train_root, true).empty());
  std::vector<SampleFiles> parts;

  const auto label = [&](SampleFiles& part, const fs::path& folder) {
    return label_as_told(planner, part, {}) || assign_labels(planner, part, folder, top);
  };
  for (const char* name : {"test(ing)?", "test_public", "val(id|idation)?", "eval", "dev"}) {
    auto [test, test_root] = part_called(files, root, name);
    if (train.empty() || test.empty()) {
      continue;
    }
    if (parts.empty()) {
      label(train, train_root);
      parts.push_back(train);
    }
    const auto is_known = [&](const SampleFile& file) {
      return file.label && std::ranges::count(parts.front(), file.label, &SampleFile::label) > 0;
    };
    if (label(test, test_root) && std::ranges::any_of(test, is_known)) {
      planner.note(Note::Type::detail, "split: the folders ", train_root.filename().string(),
                   " and ", test_root.filename().string());
      parts.push_back(test);
      break;
    }
    if (planner.options.expected) { // queries need no labels
      parts.push_back(test);
      break;
    }
  }
  if (parts.empty() && has_classes && label(train, train_root)) { // not a class of trains
    parts.push_back(train);
  }
  std::set<std::string> unread = folders_at(files, root, 1);
  for (const SampleFiles& part : parts) {
    unread.erase(folders_to(part.front(), root, 1));
  }
  for (const std::string& name : parts.empty() ? std::set<std::string>() : unread) {
    skip_file(planner, (root / (name.empty() ? "." : name)).lexically_relative(top) / "",
              "outside the labelled part of the split");
  }
  return parts;
}

} // namespace

bool is_excluded(const fs::path& path, const fs::path& root, const ReadOptions& options) {
  return std::ranges::any_of(options.exclude, [&](const std::string& pattern) {
    const auto matches = std::bind_front(fits_wildcards, pattern);
    return matches(path.filename()) || matches(path.lexically_relative(root)) || matches(path);
  });
}

void plan_folder(Planner& planner, const fs::path& folder) {
  fs::path sheet = planner.labels_file();
  sheet = sheet.empty() && !planner.wanted().empty() ? sheet_in(planner, folder, true) : sheet;
  SampleFiles files = FolderWalk(planner, folder, sheet).samples(folder);
  if (files.empty()) {
    fail("there are no pictures, spectra or recordings in this folder; give a folder of those, or "
         "a data file",
         tables_in(folder, planner.options).size() > 1
             ? Message("; for tables with a sample in each row, give ", Hint{"layout", "rows"})
             : Message());
  }
  const fs::path root = unwrapped(files, folder, planner.options);
  std::vector<SampleFiles> parts =
      sheet.empty() ? split_parts(planner, files, root, folder) : decltype(parts)();
  if (parts.empty()) {
    std::ignore =
        label_as_told(planner, files, sheet) || assign_labels(planner, files, root, folder);
    parts = {files};
  }
  if (parts.front().empty() || !parts.front().front().label) {
    planner.note(Note::Type::no_labels,
                 "no labels found: use a folder for each class, a table of names as ",
                 Hint{"labels"}, ", or ", Hint{"label_pattern"});
  }
  for (const SampleFiles& part : parts) {
    enter_files(planner, part, folder, &part != parts.data());
  }
}

Labels files_below(const fs::path& folder) {
  Labels names;
  using Walk = fs::recursive_directory_iterator;
  for (Walk walk(folder, fs::directory_options::follow_directory_symlink); walk != Walk(); ++walk) {
    if (is_hidden(walk->path()) || walk.depth() > deepest) {
      walk.disable_recursion_pending();
    } else if (!walk->is_directory()) {
      names.push_back(walk->path().lexically_relative(folder).string());
    }
  }
  return names;
}

} // namespace vicinal
