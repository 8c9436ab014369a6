#include "io/plan/plan.hpp"

#include "base/fail.hpp"
#include "io/formats/array.hpp"

#include <regex>
#include <set>

namespace vicinal {

Indices TablePlan::with_role(Role role) const {
  Indices found = all_indices(std::ssize(columns));
  std::erase_if(found, [&](Index j) { return columns[j].role != role; });
  return found;
}

const ColumnPlan* Plan::target_column() const {
  const TablePlan& own = join && table.with_role(Role::target).empty() ? join->table : table;
  const Indices targets = own.with_role(Role::target);
  return targets.size() == 1 ? &own.columns[targets[0]] : nullptr;
}

bool Plan::has_quantity() const {
  return (target_column() != nullptr ? target_column()->type : target_type) == ColumnType::number;
}

std::string label_on(const Record& row, const TablePlan& plan, const Indices& targets) {
  if (targets.size() > 1) {
    Indices marked = targets;
    std::erase_if(marked, [&](Index j) {
      const double value = NumberFormat{}(row[j]);
      if (value != 0 && value != 1 && !means_missing(row[j].spelled())) {
        fail("the plan has several targets, which are no columns of 0 and 1; keep one");
      }
      return value != 1;
    });
    return marked.size() == 1 ? plan.columns[marked[0]].name : "";
  }
  const ColumnPlan& column = plan.columns[targets[0]];
  const GridCell cell = row[targets[0]];
  if (column.type == ColumnType::number) {
    if (const double value = column.format(cell); !std::isnan(value) || !cell.is_numeral()) {
      return number_label(value != 0 && value == column.gap_code ? NAN : value);
    }
    fail("line ", row.line, " has '", cell.text, "' in '", column.name,
         "', whose other numbers have another decimal mark; write them alike");
  }
  const bool is_gap = column.type == ColumnType::code && means_missing(cell.spelled());
  return is_gap ? "" : cell.label(column.format.decimal);
}

Labels unique_names(const Grid& table) {
  Labels names;
  std::set<std::string> taken;
  for (Index j = 0; j < table.width; ++j) {
    std::string own = table.names.empty()      ? std::to_string(j + 1)
                      : table.names[j].empty() ? concat("Unnamed: ", j)
                                               : table.names[j];
    if (static const std::regex of_orange("[cmi]?[CDST]?#");
        own.find('#') - 1 < 2 && own.back() != '#' &&
        std::regex_match(own.substr(0, own.find('#') + 1), of_orange)) {
      own.erase(0, own.find('#') + 1);
    }
    names.push_back(own);
    for (Index copy = 1; !taken.insert(names.back()).second; ++copy) {
      names.back() = own + "." + std::to_string(copy < 1000 ? copy : j + copy);
    }
  }
  return names;
}

} // namespace vicinal
