// Finds the samples in a folder, and their classes.
#include "base/fail.hpp"
#include "io/ingest/readers.hpp"
#include "io/ingest/roles.hpp"
#include "io/ingest/spectra.hpp"

#include <fnmatch.h>

namespace vicinal {
namespace {

bool names_picture(const fs::path& path) {
  static const std::set<std::string> extensions{".pgm",  ".ppm",  ".png", ".jpg", ".jpeg",
                                                ".tif",  ".tiff", ".gif", ".bmp", ".webp",
                                                ".heic", ".heif", ".avif"};
  return extensions.contains(extension_of(path));
}

enum class Holds { pictures, spectra, vectors };

bool holds_vector(const fs::path& path) { return is_npy(ByteSource(path).read(16)); }

/// Pictures may have files of numbers beside them, and spectra their plots, so the greater number
/// decides. Arrays count only where there is neither.
Holds contents_of(const fs::path& root, const ReadOptions& options) {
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
  const auto tips_it = [&](const fs::path& path) { return may_be_spectrum(path) && --lead < 0; };
  const bool has_pictures = lead > 0;
  if (std::ssize(others) > lead && std::ranges::any_of(others, tips_it)) {
    return Holds::spectra;
  }
  return !has_pictures && std::ranges::any_of(others, holds_vector) ? Holds::vectors
                                                                    : Holds::pictures;
}

/// By its name, among the `stems` of the others in its folder. A class may be called masks too.
bool is_mask(const fs::path& path, const std::set<std::string>& stems) {
  const std::string stem = lower_case(path.stem());
  for (const std::string_view ending :
       {"_cp_masks", "_masks", "_mask", "-mask", "_seg", "_segmentation", "_gt", "_label"}) {
    if (stem.ends_with(ending) && names_picture(path) &&
        stems.contains(stem.substr(0, stem.size() - ending.size()))) {
      return true;
    }
  }
  return (stem == "ground_truth" || (stem == "masks" && stems.contains("images"))) &&
         fs::is_directory(path);
}

/// The table of labels that Hugging Face's data sets have in a folder, if this one has it.
std::optional<fs::path> metadata_in(const fs::path& folder, bool has_files) {
  for (const char* name : {"metadata.csv", "metadata.jsonl"}) {
    fs::path path = folder / name;
    const auto head = fs::is_regular_file(path) && fs::file_size(path) > 0 ? open_table(path).next()
                                                                           : std::nullopt;
    if (head && std::ranges::any_of(head->cells, names_label_column) &&
        (has_files || std::ranges::count(head->cells, "file_name") > 0)) {
      return path;
    }
  }
  return {};
}

class FolderWalk {
public:
  FolderWalk(Collector& collector, fs::path root)
      : collector_(collector), options_(collector.options), root_(std::move(root)),
        holds_(contents_of(root_, options_)) {}

  /// The samples in a folder and below it.
  SampleFiles samples(const fs::path& folder, int depth = 0) {
    constexpr int deepest = 16; // links can form a loop
    SampleFiles found;
    std::set<std::string> others;
    bool left_out = false;
    const std::vector<fs::path> entries = sorted_entries(folder);
    std::set<std::string> stems;
    for (const fs::path& path : entries) {
      stems.insert(lower_case(path.stem()));
    }
    for (const fs::path& path : entries) {
      const std::string name = path.lexically_relative(root_);
      if (std::error_code absent; fs::equivalent(path, options_.labels, absent)) {
        collector_.plan.assign(Role::label, "file", name);
      } else if (is_excluded(path)) {
        collector_.plan.heed({"exclude"});
        collector_.plan.skip("file", name, Message("matching ", Hint{"exclude"}));
        left_out = true;
      } else if (holds_ == Holds::pictures && is_mask(path, stems)) {
        collector_.plan.skip(fs::is_directory(path) ? "folder" : "file", name,
                             Message("with masks of other pictures"));
        left_out = true;
      } else if (holds_ == Holds::spectra && envi_header_of(path)) {
        collector_.plan.assign(Role::feature, "file", name);
      } else if (!is_hidden(path) && fs::is_directory(path) && depth < deepest) {
        std::ranges::move(samples(path, depth + 1), std::back_inserter(found));
        left_out = true; // it speaks for itself
      } else if (!is_hidden(path) && should_be_sample(path)) {
        found.push_back({path});
      } else {
        constexpr std::array wanted{"a picture", "columns of numbers in UTF-8 text", "an array"};
        collector_.plan.skip(
            "file", name,
            Message("(hidden, empty, or not ", wanted.at(static_cast<std::size_t>(holds_)), ")"));
        others.insert(is_hidden(path)        ? "hidden"
                      : path.has_extension() ? extension_of(path)
                                             : "other");
      }
    }
    if (found.empty() && depth > 0 && !left_out) {
      collector_.note(
          Note::Type::warning, "the folder ", folder.string(), " gives no sample: ",
          others.empty() ? "it is empty"
                         : concat("it has only ", listed(others, 5), " files, which are not read"));
    }
    return found;
  }

private:
  [[nodiscard]] bool is_excluded(const fs::path& path) const {
    return std::ranges::any_of(options_.exclude, [&](const std::string& pattern) {
      const auto matches = [&](const fs::path& form) {
        return fnmatch(pattern.c_str(), form.c_str(), FNM_CASEFOLD) == 0;
      };
      return matches(path.filename()) || matches(path.lexically_relative(root_)) || matches(path);
    });
  }

  /// A file that is named as a picture but is none is damaged, and must not be passed over.
  [[nodiscard]] bool should_be_sample(const fs::path& path) const {
    if (!fs::is_regular_file(path) || fs::file_size(path) == 0) {
      return false;
    }
    if (holds_ == Holds::pictures) {
      return names_picture(path) || !picture_format(ByteSource(path).read(128)).empty();
    }
    return holds_ == Holds::spectra ? may_be_spectrum(path) : holds_vector(path);
  }

  Collector& collector_;
  const ReadOptions& options_;
  fs::path root_;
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

/// A folder of spectra and nothing else has a substance in each file.
bool label_as_library(Collector& collector, SampleFiles& files) {
  if (collector.options.expected || files.size() < 2 || !may_be_spectrum(files.front().path)) {
    return false;
  }
  for (SampleFile& file : files) {
    file.label = file.path.stem();
  }
  collector.note(Note::Type::decision, "labels: each file is a class, as '", *files.front().label,
                 "' is");
  return true;
}

/// A folder of queries that is named as one of the model's classes, unless its files' names tell of
/// such classes; or one of good samples to learn from.
bool label_as_class(Collector& collector, SampleFiles& files, const fs::path& folder) {
  const auto& model = collector.options.expected;
  const auto is_known = [&](const std::optional<std::string>& label) {
    return model && std::ranges::count(model->classes, label) > 0;
  };
  const std::string name = fs::canonical(folder).filename();
  if (!is_known(name) && (model || lower_case(name) != "good")) {
    return false;
  }
  SampleFiles named = files;
  if (Collector trial(collector.options);
      label_by_name(trial, named) && std::ranges::any_of(named, is_known, &SampleFile::label)) {
    return false;
  }
  for (SampleFile& file : files) {
    file.label = name;
  }
  collector.note(Note::Type::detail, "labels: the folder names");
  return true;
}

/// False if the files stay without labels.
bool assign_labels(Collector& collector, SampleFiles& files, const fs::path& root) {
  if (const auto table = metadata_in(root, folders_at(files, root, 1).contains(""))) {
    collector.note(Note::Type::decision, "labels: ", table->filename().string());
    return label_as_told(collector, files, LabelTable::read(open_table(*table), *table));
  }
  const int depth = std::max(collector.options.label_depth, 1);
  const auto classes = folders_at(files, root, depth);
  if (classes == std::set<std::string>{""}) {
    return label_as_class(collector, files, root) || label_by_name(collector, files) ||
           label_as_library(collector, files);
  }
  collector.plan.heed({"label_depth"});
  for (SampleFile& file : files) {
    if (const std::string label = folders_to(file, root, depth); !label.empty()) {
      file.label = label;
    }
  }
  collector.note(Note::Type::detail, "labels: the folder names");
  if (const auto finer = folders_at(files, root, depth + 1);
      finer.size() > classes.size() && collector.options.label_depth == 0) {
    collector.note(Note::Type::decision, finer.size(), " folders make ", classes.size(),
                   " classes, such as '", *classes.rbegin(), "'; for a class each, give ",
                   Hint{"label_depth", "2"});
  }
  if (collector.needs_labels() && collector.options.labels != "none") {
    std::erase_if(files, [&](const SampleFile& file) {
      if (!file.label) {
        collector.plan.skip("file", file.path.filename(), Message("in no class's folder"));
      }
      return !file.label;
    });
  }
  return true;
}

/// The files under the folder of that name, and its path.
std::pair<SampleFiles, fs::path> part_called(const SampleFiles& files, const fs::path& root,
                                             const std::string& name) {
  std::pair<SampleFiles, fs::path> part;
  for (const SampleFile& file : files) {
    if (const std::string top = folders_to(file, root, 1); lower_case(top) == name) {
      part.first.push_back(file);
      part.second = root / top;
    }
  }
  return part;
}

/// The folder `train`, and the first such as `test` that has its labels. Nothing without a `train`.
std::vector<SampleFiles> split_parts(Collector& collector, const SampleFiles& files,
                                     const fs::path& root) {
  auto [train, train_root] = part_called(files, root, "train");
  if (train.empty()) {
    std::tie(train, train_root) = part_called(files, root, "training");
  }
  const bool has_classes = !train.empty() && (folders_at(train, train_root, 1).size() > 1 ||
                                              metadata_in(train_root, true));
  std::vector<SampleFiles> parts;

  const auto label = [&](SampleFiles& part, const fs::path& folder) {
    return label_as_told(collector, part, {}) || assign_labels(collector, part, folder);
  };
  for (const char* name :
       {"test", "testing", "test_public", "val", "valid", "validation", "eval", "dev"}) {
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
      collector.note(Note::Type::detail, "split: the folders ", train_root.filename().string(),
                     " and ", test_root.filename().string());
      parts.push_back(test);
      break;
    }
    if (collector.options.expected) { // queries need no labels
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
    collector.plan.skip("folder", name.empty() ? "." : name,
                        Message("outside the labelled part of the split"));
  }
  return parts;
}

} // namespace

bool names_sample_file(const std::string& text) {
  static const std::set<std::string> spectra{".txt", ".csv", ".dpt", ".jdx", ".dx", ".xy",
                                             ".spc", ".spa", ".spg", ".sp",  ".wdf"};
  return text.size() < 4096 && (names_picture(text) || spectra.contains(extension_of(text)));
}

std::vector<SampleFiles> list_folder(Collector& collector, const fs::path& folder,
                                     const std::optional<LabelTable>& labels) {
  SampleFiles files = FolderWalk(collector, folder).samples(folder);
  if (files.empty()) {
    fail("there are no pictures or spectra in this folder; give a folder of those, or a data file");
  }
  if (labels) {
    label_as_told(collector, files, labels);
    return {files};
  }
  const fs::path root = unwrapped(files, folder, collector.options);
  std::vector<SampleFiles> parts = split_parts(collector, files, root);
  if (parts.empty()) {
    std::ignore = label_as_told(collector, files, {}) || assign_labels(collector, files, root);
    parts = {files};
  }
  if (!parts.front().front().label) {
    collector.note(Note::Type::no_labels,
                   "no labels found: use a folder for each class, a table of names as ",
                   Hint{"labels"}, ", or ", Hint{"label_pattern"});
  }
  return parts;
}

} // namespace vicinal
