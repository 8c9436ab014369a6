#include "io/plan/plan.hpp"

#include "base/fail.hpp"
#include "io/formats/array.hpp"
#include "vicinal/regress.hpp"

#include <regex>
#include <set>

namespace vicinal {

Indices TablePlan::with_role(Role role) const {
  Indices found = all_indices(std::ssize(columns));
  std::erase_if(found, [&](Index j) { return columns[j].role != role; });
  std::ranges::stable_sort(found, {}, [&](Index j) { return columns[j].position; });
  return found;
}

bool TablePlan::has_quantities(const Indices& targets) const {
  return std::ranges::all_of(targets,
                             [&](Index j) { return columns[j].type == ColumnType::number; }) &&
         (targets.size() > 1 || (targets.size() == 1 && columns[targets[0]].position > 0));
}

const ColumnPlan* Plan::target_column() const {
  const TablePlan& own = join && table.with_role(Role::target).empty() ? join->table : table;
  const Indices targets = own.with_role(Role::target);
  return targets.size() == 1 ? &own.columns[targets[0]] : nullptr;
}

bool Plan::has_quantity() const {
  return !target_names().empty() ||
         (target_column() != nullptr ? target_column()->type : target_type) == ColumnType::number;
}

Labels Plan::target_names() const {
  const TablePlan& own = join && table.with_role(Role::target).empty() ? join->table : table;
  const Indices columns = own.with_role(Role::target);
  Labels names;
  for (const Index j : own.has_quantities(columns) ? columns : Indices()) {
    names.push_back(own.columns[j].name);
  }
  return names.empty() ? targets : names;
}

std::string joined_label(const Labels& values, const Indices& positions) {
  constexpr Index most_targets = 10'000;
  Labels parts(2); // so that the first of several is not taken for the only one
  for (Index k = 0; k < std::ssize(values); ++k) {
    const Index place = positions[k] > 0 ? std::min(positions[k], most_targets) - 1 : k;
    parts.resize(std::max(std::ssize(parts), place + 1));
    parts[place] = values[k];
  }
  std::string label;
  for (const std::string& part : parts) {
    label += part + between_targets;
  }
  label.pop_back();
  return label.size() < parts.size() ? "" : label;
}

std::string label_on(const Record& row, const TablePlan& plan, const Indices& targets) {
  const auto number_in = [&](Index j) {
    const ColumnPlan& column = plan.columns[j];
    if (const double value = column.format(row[j]); !std::isnan(value) || !row[j].is_numeral()) {
      return number_label(value != 0 && value == column.gap_code ? NAN : value);
    }
    fail("line ", row.line, " has '", row[j].text, "' in '", column.name,
         "', whose other numbers have another decimal mark; write them alike");
  };
  if (plan.has_quantities(targets)) {
    Labels values;
    Indices positions;
    for (const Index j : targets) {
      values.push_back(number_in(j));
      positions.push_back(plan.columns[j].position);
    }
    return joined_label(values, positions);
  }
  if (targets.size() > 1) {
    Indices marked = targets;
    std::erase_if(marked, [&](Index j) {
      const double value = NumberFormat{}(row[j]);
      if (value != 0 && value != 1 && !means_missing(row[j].spelled())) {
        fail("the plan has several targets, which are neither numbers nor columns of 0 and 1; keep "
             "one");
      }
      return value != 1;
    });
    return marked.size() == 1 ? plan.columns[marked[0]].name : "";
  }
  const ColumnPlan& column = plan.columns[targets[0]];
  const GridCell cell = row[targets[0]];
  if (column.type == ColumnType::number) {
    return number_in(targets[0]);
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
