#include "io/plan/study.hpp"

#include "base/fail.hpp"
#include "io/formats/names.hpp"

namespace vicinal {

Study::Study(const Grid& grid, const Planner& planner, const OutlineHints& hints)
    : grid(grid), found(survey(grid, hints)), plan{.sheet = grid.sheet,
                                                   .separator = grid.separator,
                                                   .outline = found.outline,
                                                   .rows = found.rows} {
  const bool is_only_header = found.rows == 1 && found.above.empty() && !grid.is_tidy &&
                              !hints.keeps_bare_ids && !planner.options.expected &&
                              std::ranges::count(found.numeric, true) == 0;
  if (found.rows == 0 || is_only_header) {
    fail("there are no rows of numbers; a table needs a sample in each row, with commas, "
         "semicolons or tabs between its values");
  }
  reshape(planner);
}

void Study::reshape(const Planner& planner) {
  table = reshaped(grid, plan);
  const Labels names = unique_names(table);
  by_key_.clear();
  plan.columns.clear();
  for (Index j = 0; j < table.width; ++j) {
    plan.columns.push_back({{names[j]}});
    if (!table.names.empty()) {
      by_key_.emplace(name_key(names[j]), j);
    }
  }
  const auto usual = [&](Index j) -> std::optional<NumberFormat> {
    const auto& model = planner.options.expected;
    const Index k = model ? std::ranges::find(model->schema.feature_names, names[j]) -
                                model->schema.feature_names.begin()
                          : 0;
    if (!model || k >= std::ssize(model->schema.columns)) {
      return {};
    }
    return NumberFormat{model->schema.columns[k].decimal, model->schema.columns[k].grouped};
  };

  profiles.emplace(table, decimal_mark(planner.options), usual);
  for (Index j = 0; ColumnPlan & column : plan.columns) {
    column.type = (*this)[j].type;
    column.format = (*this)[j++].format;
  }
}

std::optional<Index> Study::named(const std::string& name, const char* option) const {
  Indices alike;
  for (auto [entry, end] = by_key_.equal_range(name_key(name)); entry != end; ++entry) {
    if (plan.columns[entry->second].name == trimmed(name)) {
      return entry->second;
    }
    alike.push_back(entry->second);
  }
  if (alike.size() > 1) {
    fail("'", name, "' could be ", described(alike), "; spell it as one of them",
         choices(option, alike));
  }
  return alike.empty() ? std::nullopt : std::optional(alike[0]);
}

std::optional<Index> Study::find(const std::string& name, const char* option) const {
  const auto column = name.empty() ? std::nullopt : named(name, option);
  return column ? column : column_number(name, table.width);
}

Index Study::chosen(const std::string& name, const char* option) const {
  if (const auto column = find(name, option)) {
    return *column;
  }
  const Labels parts = split_line(name, ',').texts();
  const auto lacking =
      std::ranges::find_if(parts, [&](const auto& part) { return !find(part, option); });
  if (parts.size() > 1 && lacking == parts.end()) {
    fail(Hint{option, name}, " names ", parts.size(), " columns; give one at a time",
         choices(option, {*find(parts[0])}));
  }
  const Indices near = where([&](Index j) {
    return !heading(j).empty() && name_key(heading(j)).find(name_key(name)) != std::string::npos;
  });
  const Indices words = where([&](Index j) { return table.width < 30 || !any_number(heading(j)); });
  fail(Hint{option, name}, ": there is no such column or file",
       parts.size() > 1 ? " as '" + *lacking + "'" : "", "; the columns are ",
       described(words.empty() ? all_indices(table.width) : words), choices(option, near));
}

std::string Study::described(const Indices& columns) const {
  Labels all;
  for (const Index j : std::span(columns).first(std::min<std::size_t>(columns.size(), 31))) {
    all.push_back(table.describe(j));
  }
  return listed(all);
}

Remedies Study::choices(const char* option, const Indices& columns) const {
  constexpr std::size_t most = 5;
  Remedies all;
  for (const Index j : std::span(columns).last(std::min(columns.size(), most))) {
    const std::string& name = plan.columns[j].name;
    const bool is_plain = std::ranges::none_of(name, [](unsigned char c) { return c < ' '; }) &&
                          std::ranges::count(table.names, name) == 1;
    all.hints.push_back(
        {option, is_plain || named(std::to_string(j + 1)) ? name : std::to_string(j + 1)});
  }
  return all;
}

Indices Study::where(const std::function<bool(Index)>& wanted) const {
  Indices columns = all_indices(table.width);
  std::erase_if(columns, std::not_fn(wanted));
  return columns;
}

bool Study::is_identifier(Index column) const {
  constexpr std::size_t fewest_counted = 10; // fewer values may go up in ones by chance
  static const std::regex numbered(R"(.*([ _.]|\b)(no|nr|num|number|code|index)\W*)",
                                   std::regex::icase);
  const Profile& own = (*this)[column];
  const std::string name = heading(column);
  if (!own.is_discrete()) {
    return false;
  }
  // An index or a number may be measured, as the octane number is. A serial one repeats only by a
  // slip.
  const bool seldom_repeats = 20 * own.distinct > 19 * std::ssize(own.cells);
  if (!table.names.empty() && name.size() < 100 &&
      ((names_identifier(name) && (!name.empty() || column == 0 || own.is_unique())) ||
       (seldom_repeats && own.cells.size() >= fewest_counted &&
        std::regex_match(name, numbered)))) {
    return true;
  }
  const bool are_years = own.is_whole && own.numbers.front() > 1800 && own.numbers.back() < 2100;
  // Rows may have been taken out since they were counted, and large numbers rounded.
  Index in_ones = 0;
  for (std::size_t i = 1; i < own.numbers.size(); ++i) {
    in_ones += own.numbers[i] == own.numbers[i - 1] + 1 ? 1 : 0;
  }
  const bool lacks_some = own.is_whole && std::ranges::is_sorted(own.numbers) &&
                          2 * in_ones > own.filled &&
                          (own.numbers.front() <= 1 || own.cells.size() >= 3 * fewest_counted);
  return own.cells.size() >= fewest_counted && (own.counts_rows() || lacks_some) && !are_years &&
         (column == 0 || own.numbers.front() <= 1);
}

OutlineHints hints_of(const Planner& planner) {
  const ReadOptions& options = planner.options;
  std::set<std::string> keys{name_key(planner.wanted()), name_key(options.groups),
                             name_key(options.join)};
  std::ranges::transform(options.drop, std::inserter(keys, keys.end()), name_key);
  std::ranges::transform(planner.wanted_parts(), std::inserter(keys, keys.end()), name_key);
  if (options.expected) {
    const Labels& names = options.expected->schema.feature_names;
    for (const std::string& name :
         std::span(names).first(std::min<std::size_t>(names.size(), 50))) {
      keys.insert(name_key(name));
    }
  }
  return {.header = options.header,
          .is_name = [keys](const std::string& name) { return keys.contains(name_key(name)); },
          .skips_ragged = options.skip_incomplete};
}

} // namespace vicinal
