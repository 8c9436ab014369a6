// Labels for samples that are files: from their names, a table or a list.
#include "base/fail.hpp"
#include "io/formats/names.hpp"
#include "io/plan/join.hpp"
#include "tasks/inspect/verdicts.hpp"

namespace vicinal {
namespace {

void label_by_pattern(SampleFiles& files, const std::string& pattern) {
  const NamePattern label_of(pattern, "label_pattern");
  for (SampleFile& file : files) {
    file.label = label_of(file.path.filename().string());
  }
}

/// The plan keeps each file's label, so it needs the sheet no longer.
void take_labels(Planner& planner, SampleFiles& files, const Study& study, const fs::path& path,
                 const Labels& names) {
  const JoinPlan& join = *planner.plan.join;
  const LabelSheet sheet(study.table, join, path.filename().string());
  sheet.require_rows(std::ssize(files));
  std::map<Index, fs::path> users;
  for (Index i = 0; SampleFile & file : files) {
    // Replicates lie side by side. Files of one name in two folders are two samples.
    const auto row = join.pairing < Pairing::prefix ? sheet.row_of(names[i], i) : std::nullopt;
    if (const fs::path other = row ? users.emplace(*row, file.path).first->second : file.path;
        other.parent_path() != file.path.parent_path()) {
      fail("'", file.path.filename().string(), "' in ", sheet.name, " could be ", other.string(),
           " or ", file.path.string(), "; name each file with its folder and ending");
    }
    std::tie(file.label, file.group) = sheet.label_and_group(
        names[i], i, !planner.needs_labels() || planner.options.skip_incomplete);
    ++i;
  }
  if (const ColumnPlan* target = planner.plan.target_column()) {
    planner.plan.target = study.table.names.empty() ? "" : target->name;
    planner.plan.target_type = target->type;
  }
  planner.plan.targets = planner.plan.target_names();
  planner.plan.join.reset();
}

} // namespace

NamePattern::NamePattern(std::string pattern, std::string option)
    : hint_{std::move(option), std::move(pattern)} {
  try {
    expression_.assign(hint_.value);
  } catch (const std::regex_error& error) {
    fail<OptionError>(hint_, " is not a regular expression: ", error.what());
  }
}

std::optional<std::string> NamePattern::find(const std::string& name) const {
  std::smatch match;
  return name.size() < 4096 && std::regex_search(name, match, expression_)
             ? std::optional(match.str(match.size() > 1 ? 1 : 0))
             : std::nullopt;
}

std::string NamePattern::operator()(const std::string& name) const {
  const auto found = find(name);
  if (!found) {
    fail(name, " does not match ", Hint{hint_.option}, "; change that, or leave the file out with ",
         Hint{"exclude"});
  }
  return *found;
}

void label_by_sheet(Planner& planner, SampleFiles& files, const fs::path& path) {
  Labels names;
  std::ranges::transform(files, std::back_inserter(names),
                         [](const SampleFile& file) { return file.path.string(); });
  Study study = study_sheet(planner, path);
  plan_join(planner, study, path, {{"/", names}}, std::ssize(files));
  take_labels(planner, files, study, path, names);
  planner.heeded.insert({"join", "decimal"});
  planner.note(Note::Type::detail, "labels: ", path.filename().string(), ", by the files' names");
}

bool label_by_name(Planner& planner, SampleFiles& files) {
  for (const char* pattern :
       {R"(^(.+)-!-\d+\.)", R"(^([A-Za-z]+\d+)[-_. ])",
        R"(^([^\d]*[^-_. (\d])[-_. (]*\d+\)?(\.\w+)?$)", R"(^(\d+)[-_ ]+\d+(\.\w+)?$)"}) {
    const std::regex expression(pattern);
    if (std::ranges::all_of(files, [&](const SampleFile& file) {
          return std::regex_search(file.path.filename().string(), expression);
        })) {
      SampleFiles labelled = files;
      label_by_pattern(labelled, pattern);
      std::set<std::string> labels;
      std::ranges::transform(labelled, std::inserter(labels, labels.end()),
                             [](const SampleFile& file) { return *file.label; });
      static const std::regex of_cameras("img|image|dsc[nf]?|pxl|photo|pic|frame",
                                         std::regex::icase);
      // To an inspector, a name such as pill_1 says nothing, unless some name says a verdict.
      if (labels.size() < files.size() &&
          (!inspects(planner.options) || std::ranges::any_of(labels, hints_at_verdict)) &&
          (labels.size() > 1 || !std::regex_match(*labels.begin(), of_cameras))) {
        files = labelled;
        planner.note(Note::Type::decision, "labels: from the file names, as '", *files[0].label,
                     "' from ", files[0].path.filename().string(), "; ", Hint{"label_pattern"},
                     " sets another rule");
        return true;
      }
    }
  }
  return false;
}

bool label_as_library(Planner& planner, SampleFiles& files) {
  if (planner.options.expected || inspects(planner.options) || files.size() < 2 ||
      (planner.options.window == 0 && !may_be_spectrum(files.front().path))) {
    return false;
  }
  for (SampleFile& file : files) {
    file.label = file.path.stem().string();
  }
  planner.note(Note::Type::decision, "labels: each file is a class, as '", *files.front().label,
               "' is");
  return true;
}

bool label_as_told(Planner& planner, SampleFiles& files, const fs::path& sheet) {
  if (!sheet.empty()) {
    label_by_sheet(planner, files, sheet);
  } else if (!planner.options.label_pattern.empty()) {
    label_by_pattern(files, planner.options.label_pattern);
    planner.heeded.insert("label_pattern");
  }
  return !sheet.empty() || !planner.options.label_pattern.empty();
}

void refuse_lost_target(const Planner& planner) {
  if (const ReadOptions& options = planner.options; !planner.wanted().empty()) {
    fail<OptionError>(Hint{options.target.empty() ? "labels" : "target", planner.wanted()},
                      options.target.empty() ? ": there is no such file, and" : ":",
                      " this data has no columns; give a table of the files' names with ",
                      Hint{"labels"}, ", or for labels in their names, see ",
                      Hint{"label_pattern"});
  }
}

void enter_files(Planner& planner, const SampleFiles& files, const fs::path& root, bool is_test) {
  planner.plan.format = Plan::Format::files;
  for (const SampleFile& file : files) {
    const fs::path name = root.empty() ? file.path : file.path.lexically_relative(root);
    planner.specimens["/"].add({file.path.string()}, {file.label.value_or("")});
    planner.plan.files.push_back({{name.string(), Role::sample},
                                  planner.options.labels == "none" ? std::nullopt : file.label,
                                  file.group,
                                  is_test});
  }
}

void plan_files(Planner& planner, SampleFiles files) {
  if (!label_as_told(planner, files, planner.labels_file())) {
    refuse_lost_target(planner);
    std::ignore = planner.options.window != 0 &&
                  (label_by_name(planner, files) || label_as_library(planner, files));
  }
  enter_files(planner, files, "");
}

bool plan_list(Planner& planner, const fs::path& list) {
  const auto place_of = [&](std::string name) {
    std::ranges::replace(name, '\\', '/');
    std::error_code absent;
    const fs::path beside = (list.parent_path() / name).lexically_normal();
    return fs::exists(beside, absent) || !fs::exists(name, absent) ? beside : fs::path(name);
  };
  const auto is_there = [&](const std::string& cell) {
    return names_sample_file(cell) && fs::exists(place_of(cell));
  };
  const std::vector<Record> top =
      planner.sources.grids(list)[0].first_rows(4, 1000); // past any header
  Labels cells = top.empty() ? Labels() : top.back().texts();
  if (cells.size() == 1) {
    cells.push_back(cells[0].substr(0, cells[0].rfind(' ')));
  }
  // A table of measurements may have a column of file names too.
  if (std::ranges::none_of(cells, names_sample_file) ||
      std::ranges::count_if(top.back().cells, &GridCell::is_numeral) > 1 ||
      (cells.size() > 2 && std::ranges::none_of(cells, is_there))) {
    return false;
  }
  Study study = study_sheet(planner, list);
  const Indices keys =
      study.where([&](Index j) { return names_sample_file(study[j].cells.back().spelled()); });
  Labels names;
  SampleFiles files;
  study.table.for_each([&](const Record& row) {
    files.push_back({place_of(names.emplace_back(row[keys.empty() ? 0 : keys[0]].text))});
    if (!fs::exists(files.back().path)) {
      fail<FileError>("it lists ", files.back().path.string(),
                      ", which is not there; paths count from the list's folder. Or give the "
                      "files' folder, and this file as ",
                      Hint{"labels"});
    }
  });
  const bool has_labels = study.table.width > 1 && planner.labels_file().empty();
  if (has_labels) {
    ReadOptions in_order = planner.options; // a file may be listed twice
    in_order.join = "position";
    Planner inner{in_order, planner.sources};
    plan_join(inner, study, list, {}, std::ssize(files));
    planner.plan.join = inner.plan.join;
    take_labels(planner, files, study, list, names);
  }
  label_as_told(planner, files, planner.labels_file());
  enter_files(planner, files, "");
  planner.note(Note::Type::detail, "a list of files", has_labels ? " and their labels" : "");
  return true;
}

} // namespace vicinal
