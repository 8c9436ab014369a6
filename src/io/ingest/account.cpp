#include "io/ingest/account.hpp"

#include <map>

namespace vicinal {
namespace {

constexpr std::size_t names_shown = 8;

} // namespace

std::string Account::Entry::described() const {
  return concat(count, " ", kind, count > 1 ? "s" : "", reason.empty() ? "" : " ", reason, ": ",
                listed(names, names_shown));
}

std::string Account::Entry::role_name() const {
  constexpr std::array words{"feature", "category", "label", "name",  "group",
                             "place",   "sample",   "axis",  "split", "skipped"};
  return words.at(static_cast<std::size_t>(role));
}

void Account::enter(const Entry& like, const std::string& name, Index count) {
  auto entry = std::ranges::find_if(entries, [&](const Entry& own) {
    return own.role == like.role && own.kind == like.kind && own.reason == like.reason;
  });
  if (entry == entries.end()) {
    entry = entries.insert(entry, like);
  }
  if (like.kind == "column" && !entry->columns.insert(name).second) { // of another table
    return;
  }
  if (entry->names.size() <= names_shown) {
    entry->names.push_back(name);
  }
  entry->count += count;
}

void Account::add(const Plan& plan, bool is_query) {
  const auto add_item = [&](const Item& item, const char* kind, bool is_told) {
    enter({item.role, kind, item.role == Role::skip ? item.reason : "",
           is_told && item.by == By::guess},
          item.name);
  };
  const TablePlan& table = plan.table;
  for (const SkippedLines& lines : table.outline.skipped) {
    enter({Role::skip, "line", lines.reason, true},
          lines.last > lines.first ? concat(lines.first, " to ", lines.last) : concat(lines.first),
          lines.last - lines.first + 1);
  }
  for (const Index j : table.skipped_columns) {
    skip("column", concat(j), "without a sample");
  }
  for (const ColumnPlan& column : table.columns) {
    add_item(column, table.layout == "columns" ? "row" : "column", !is_query);
  }
  for (const Item& sheet : plan.sheets) {
    add_item(sheet, "sheet", true);
  }
  for (const VariablePlan& variable : plan.variables) {
    add_item(variable, "variable", false);
  }
  for (const FilePlan& file : plan.files) {
    add_item(file, file.name.ends_with('/') ? "folder" : "file", true);
  }
}

std::vector<Note> Account::notes() const {
  static const std::map<Role, const char*> openings{{Role::skip, "skipped "},
                                                    {Role::id, "ids, which are not learned, in "},
                                                    {Role::group, "groups of replicates in "},
                                                    {Role::place, "places on a map in "}};
  std::vector<Note> found;
  for (const Entry& entry : entries) {
    if (entry.is_guess && openings.contains(entry.role)) {
      found.push_back({Note::Type::decision, Message(openings.at(entry.role), entry.described())});
    }
  }
  return found;
}

} // namespace vicinal
