// Labels for samples that are files: from their names, a table or a list.
#include "base/fail.hpp"
#include "io/ingest/readers.hpp"

#include <regex>

namespace vicinal {
namespace {

void label_by_pattern(SampleFiles& files, const std::string& pattern) {
  try {
    const std::regex expression(pattern);
    for (SampleFile& file : files) {
      const std::string name = file.path.filename().string();
      std::smatch match;
      if (!std::regex_search(name, match, expression)) {
        fail(name, " does not match ", Hint{"label_pattern"},
             "; change that, or leave the file out with ", Hint{"exclude"});
      }
      file.label = match.str(match.size() > 1 ? 1 : 0);
    }
  } catch (const std::regex_error& error) {
    fail<OptionError>(Hint{"label_pattern", pattern},
                      " is not a regular expression: ", error.what());
  }
}

/// A table may name a file by any end of its path, with or without the extension.
std::string name_in(const LabelJoin& join, const fs::path& path) {
  for (const fs::path& whole : {path, fs::path(path).replace_extension()}) {
    const std::string text = whole.lexically_normal().string();
    for (std::size_t at = 0; at != std::string::npos; at = text.find('/', at + 1)) {
      for (const std::string& end :
           {text.substr(at > 0 ? at + 1 : 0), "./" + text.substr(at > 0 ? at + 1 : 0)}) {
        if (join.has(end)) {
          return end;
        }
      }
    }
  }
  return path.filename().string();
}

void label_by_table(Collector& collector, SampleFiles& files, const LabelTable& table) {
  std::optional<LabelJoin> best;
  Index most = 0;
  for (LabelTable::Key key : table.keys) {
    if (2 * std::set(key.cells.begin(), key.cells.end()).size() <= key.cells.size()) {
      continue;
    }
    // The table may have been written elsewhere, with other folders in front, or by Label Studio,
    // which puts a hash before each name.
    static const std::regex upload(R"(^/data/upload/\d+/[0-9a-f]{8}-)");
    for (const bool bare : {false, true}) {
      Labels names = key.cells;
      for (std::string& name : names) {
        std::ranges::replace(name, '\\', '/');
        name = bare ? fs::path(std::regex_replace(name, upload, "")).filename().string() : name;
      }
      if (bare && std::set(names.begin(), names.end()).size() < names.size()) {
        break;
      }
      const LabelJoin join(table, {key.name, names});
      if (const Index found = std::ranges::count_if(
              files, [&](const SampleFile& file) { return join.has(name_in(join, file.path)); });
          found > most) {
        most = found;
        best = join;
      }
    }
  }
  if (!best) {
    fail(table.file, " names none of the files, such as ", files.front().path.filename().string(),
         "; it needs a column of their names beside the labels");
  }
  for (SampleFile& file : files) {
    file.label = best->label_of(name_in(*best, file.path), collector);
  }
  best->finish(collector);
  collector.note(Note::Type::detail, "labels: ", table.file, ", by the files' names");
}

} // namespace

bool label_by_name(Collector& collector, SampleFiles& files) {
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
      if (labels.size() < files.size()) {
        files = labelled;
        collector.note(Note::Type::decision, "labels: from the file names, as '", *files[0].label,
                       "' from ", files[0].path.filename().string(), "; ", Hint{"label_pattern"},
                       " sets another rule");
        return true;
      }
    }
  }
  return false;
}

bool label_as_told(Collector& collector, SampleFiles& files,
                   const std::optional<LabelTable>& labels) {
  if (labels) {
    label_by_table(collector, files, *labels);
  } else if (!collector.options.label_pattern.empty()) {
    label_by_pattern(files, collector.options.label_pattern);
    collector.plan.heed({"label_pattern"});
  }
  return labels || !collector.options.label_pattern.empty();
}

std::optional<SampleFiles> list_named_files(Collector& collector, const fs::path& list) {
  const auto place_of = [&](std::string name) {
    std::ranges::replace(name, '\\', '/');
    std::error_code absent;
    const fs::path beside = (list.parent_path() / name).lexically_normal();
    return fs::exists(beside, absent) || !fs::exists(name, absent) ? beside : fs::path(name);
  };
  const TableSource start = open_text_table(list);
  std::optional<Record> row;
  for (int count = 0; count < 4; ++count) { // past any title and header
    if (auto next = start.next()) {
      row = next;
    }
  }
  if (row && row->cells.size() == 1) {
    row->cells.push_back(row->cells[0].substr(0, row->cells[0].rfind(' ')));
  }
  // A table of measurements may have a column of file names too.
  if (!row || std::ranges::none_of(row->cells, names_sample_file) ||
      std::ranges::count_if(row->cells, [](const std::string& cell) {
        return parse_number(cell) || parse_number(cell, ',');
      }) > 1) {
    return std::nullopt;
  }
  const auto is_there = [&](const std::string& cell) {
    return names_sample_file(cell) && fs::exists(place_of(cell));
  };
  if (row->cells.size() > 2 && std::ranges::none_of(row->cells, is_there)) {
    return std::nullopt;
  }

  const LabelTable table = LabelTable::read(open_text_table(list), list);
  const auto key = std::ranges::find_if(
      table.keys, [](const LabelTable::Key& own) { return names_sample_file(own.cells.back()); });
  SampleFiles files;
  for (std::size_t i = 0; i < table.labels.size(); ++i) {
    files.push_back(key == table.keys.end() ? SampleFile{place_of(table.labels[i])}
                                            : SampleFile{place_of(key->cells[i]), table.labels[i]});
    if (!fs::exists(files.back().path)) {
      fail<FileError>("it lists ", files.back().path.string(),
                      ", which is not there; paths count from the list's folder. Or give the "
                      "files' folder, and this file as ",
                      Hint{"labels"});
    }
  }
  collector.note(Note::Type::detail, "a list of files",
                 key != table.keys.end() ? " and their labels" : "");
  return files;
}

Labels groups_of_files(const Labels& names, const std::string& rule) {
  Labels groups;
  try {
    const std::regex expression(rule == "folder" ? "^(.*)/" : rule);
    for (const std::string& name : names) {
      const std::string file = fs::path(name).filename().string();
      std::smatch match;
      if (!std::regex_search(file, match, expression) &&
          !std::regex_search(name, match, expression)) {
        fail(Hint{"groups", rule},
             " is no column, variable or file, and as a pattern it does not match ", name);
      }
      groups.push_back(match.str(match.size() > 1 ? 1 : 0));
    }
  } catch (const std::regex_error& error) {
    fail<OptionError>(Hint{"groups", rule}, " is not a regular expression: ", error.what());
  }
  return groups;
}

} // namespace vicinal
