// Finds the classes of a folder's samples, and its split.
#include "base/fail.hpp"
#include "io/formats/names.hpp"
#include "io/plan/folder_walk.hpp"

namespace vicinal {
namespace {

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
    const Labels head = planner.sources.head(path, wanted.empty() ? 1 : 5);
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

/// Where each class has several numbered folders, such as patient_07, those are its specimens.
void group_by_folders(const Planner& planner, SampleFiles& files, const fs::path& root, int depth) {
  constexpr std::size_t fewest = 3;
  const auto own_folder = [&](const SampleFile& file) {
    const std::string path = folders_to(file, root, depth + 1);
    return path == folders_to(file, root, depth) ? "" : fs::path(path).filename().string();
  };
  std::map<std::optional<std::string>, std::set<std::string>> by_class;
  for (const SampleFile& file : files) {
    const std::string name = own_folder(file);
    if (name.find_first_of("0123456789") == std::string::npos) {
      return;
    }
    by_class[file.label].insert(name);
  }
  if (!planner.options.groups.empty() || planner.options.expected || inspects(planner.options) ||
      std::ranges::any_of(by_class, [](const auto& own) { return own.second.size() < fewest; })) {
    return;
  }
  for (SampleFile& file : files) { // one subject may be seen in several classes
    file.group = (root.filename() / own_folder(file)).generic_string();
  }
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
  group_by_folders(planner, files, root, depth);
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

void plan_folder(Planner& planner, const fs::path& folder) {
  fs::path sheet = planner.labels_file();
  sheet = sheet.empty() && !planner.wanted().empty() ? sheet_in(planner, folder, true) : sheet;
  SampleFiles files = samples_in(planner, folder, sheet);
  if (files.empty()) {
    fail("there are no pictures, spectra or recordings in this folder; give a folder of those, or "
         "a data file",
         tables_in(folder, planner.options).size() > 1
             ? Message("; for tables with a sample in each row, give ", Hint{"layout", "rows"},
                       ", or in each column ", Hint{"layout", "columns"})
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

} // namespace vicinal
