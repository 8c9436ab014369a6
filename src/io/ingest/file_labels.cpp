// Labels for samples that are files: from their names, a table or a list.
#include "base/fail.hpp"
#include "io/ingest/readers.hpp"

#include <charconv>
#include <climits>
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

/// A name without its folders, and without what Label Studio does to it: a hash before it, escapes,
/// and an underscore for each blank.
std::string bare_name(std::string name) {
  static const std::regex upload(R"(^/data/upload/\d+/[0-9a-f]{8}-|^/data/local-files/\?d=)");
  name = std::regex_replace(name.substr(0, PATH_MAX), upload, "");
  std::string plain;
  for (std::size_t at = 0; at < name.size(); ++at) {
    unsigned char c = name[at];
    if (const char* digits = name.data() + at + 1;
        c == '%' && at + 2 < name.size() &&
        std::from_chars(digits, digits + 2, c, 16).ptr == digits + 2) {
      at += 2;
    }
    if (c == '/') {
      plain.clear();
    } else if (c == ' ' || c == '_' || c == '-' || c == '.' || c >= 0x80 || std::isalnum(c) != 0) {
      plain += c == ' ' ? '_' : static_cast<char>(c);
    }
  }
  return plain;
}

/// One way to read a table's column as the names of files.
struct FileJoin {
  FileJoin(const LabelTable& table, const LabelTable::Key& key, const SampleFiles& files, bool bare)
      : join(table, key), has_endings(std::ranges::any_of(key.cells, names_sample_file)),
        column(key.name) {
    for (const SampleFile& file : files) {
      names.push_back(name_in(bare ? fs::path(bare_name(file.path.filename())) : file.path));
      if (join.has(names.back())) {
        files_by_name[names.back()].insert(file.path);
      }
    }
  }

  /// A table may name a file by any end of its path, with or without the extension.
  [[nodiscard]] std::string name_in(const fs::path& path) const {
    for (const fs::path& whole : {path, fs::path(path).replace_extension()}) {
      const std::string text = whole.lexically_normal().string();
      for (std::size_t at = 0; at != std::string::npos; at = text.find('/', at + 1)) {
        const std::string end = text.substr(at > 0 ? at + 1 : 0);
        if (join.has(end) || join.has("./" + end)) {
          return join.has(end) ? end : "./" + end;
        }
      }
    }
    return path.filename().string();
  }

  /// Numbers that happen to be the files' count for less than names with their endings.
  [[nodiscard]] auto rank() const {
    return std::pair(has_endings && !files_by_name.empty(), files_by_name.size());
  }
  [[nodiscard]] Labels labels() const {
    Labels found;
    std::ranges::transform(names, std::back_inserter(found),
                           [&](const std::string& name) { return join.find(name); });
    return found;
  }

  LabelJoin join;
  bool has_endings;
  std::string column;
  /// For each file.
  Labels names = {};
  std::map<std::string, std::set<fs::path>> files_by_name = {};
};

/// For each column that could be the names, the way that finds most files.
std::vector<FileJoin> file_joins(const SampleFiles& files, const LabelTable& table) {
  const auto distinct = [](const Labels& cells) {
    return std::set(cells.begin(), cells.end()).size();
  };
  std::vector<FileJoin> joins;
  for (LabelTable::Key key : table.keys) {
    if (2 * distinct(key.cells) <= key.cells.size()) {
      continue;
    }
    for (std::string& name : key.cells) {
      std::ranges::replace(name, '\\', '/');
    }
    joins.emplace_back(table, key, files, false);
    // The table may have been written elsewhere, with other folders in front.
    const std::size_t count = distinct(key.cells);
    std::ranges::transform(key.cells, key.cells.begin(), bare_name);
    if (distinct(key.cells) == count) {
      if (FileJoin bare(table, key, files, true); bare.rank() > joins.back().rank()) {
        joins.back() = std::move(bare);
      }
    }
  }
  return joins;
}

/// The join is one to one, or it is a question.
void label_by_table(Collector& collector, SampleFiles& files, const LabelTable& table) {
  std::vector<FileJoin> joins = file_joins(files, table);
  const auto best = std::ranges::max_element(joins, {}, &FileJoin::rank);
  if (best == joins.end() || best->files_by_name.empty()) {
    fail(table.file, " names none of the files, such as ", files.front().path.filename().string(),
         "; it needs a column of their names beside the labels");
  }
  for (const FileJoin& other : joins) {
    if (other.rank() == best->rank() && other.labels() != best->labels()) {
      fail("both '", best->column, "' and '", other.column, "' in ", table.file,
           " could name the files; delete the one that does not");
    }
  }
  for (const auto& [name, namesakes] : best->files_by_name) {
    if (namesakes.size() > 1) {
      fail("'", name, "' in ", table.file, " could be ", namesakes.begin()->string(), " or ",
           namesakes.rbegin()->string(), "; name each file with its folder and ending");
    }
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    files[i].label = best->join.label_of(best->names[i], collector);
  }
  best->join.finish(collector);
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
      static const std::regex of_cameras("img|image|dsc[nf]?|pxl|photo|pic|frame",
                                         std::regex::icase);
      if (labels.size() < files.size() &&
          (labels.size() > 1 || !std::regex_match(*labels.begin(), of_cameras))) {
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
      std::ranges::count_if(row->cells, looks_like_number) > 1) {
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
