// The phases that plan a table: its sheet, its outline, its layout, its join and its roles.
#include "base/fail.hpp"
#include "io/formats/array.hpp"
#include "io/formats/names.hpp"
#include "io/plan/join.hpp"

namespace vicinal {
namespace {

struct SheetSummary {
  const Grid* grid;
  Index numbers = 0;
  Index rows = 0;
  /// Whether its header has what the user or the model asks for.
  bool has_name = false;
  Labels names = {};
};

SheetSummary summary_of(const Grid& grid, const Planner& planner, const std::string& name) {
  SheetSummary sheet{&grid};
  grid.for_each([&](const Record& row) {
    sheet.numbers += std::ranges::count_if(row.cells, &GridCell::is_numeral);
    ++sheet.rows;
  });
  if (sheet.rows > 1) {
    sheet.names = cut(grid, survey(grid, hints_of(planner)).outline).names;
    sheet.has_name = !name.empty() && std::ranges::any_of(sheet.names, [&](const std::string& own) {
      return name_key(own) == name_key(name) || planner.wants(own);
    });
  }
  return sheet;
}

/// The one that holds far more numbers than the others.
const SheetSummary& largest_of(const std::vector<SheetSummary>& sheets, bool may_ask) {
  constexpr Index lead = 4;
  const auto size_of = [](const SheetSummary& one) { return std::pair(one.numbers, one.rows); };
  const SheetSummary& largest = *std::ranges::max_element(sheets, {}, size_of);
  Labels rivals;
  Remedies choices;
  for (const SheetSummary& one : sheets) {
    if (lead * one.numbers > largest.numbers || &one == &largest) {
      rivals.push_back(one.grid->sheet);
      choices.hints.push_back({"variable", one.grid->sheet});
    }
  }
  if (rivals.size() > 1) {
    fail("several sheets could be meant: ", listed(rivals),
         may_ask ? Message("; name one with ", Hint{"variable"}, choices)
                 : Message("; name a column that only one has with ", Hint{"target"},
                           ", or save that one alone"));
  }
  return largest;
}

/// Spectra on one sheet may have their values on another. A table with the target needs no other.
bool is_data_for(const SheetSummary& one, const SheetSummary& values) {
  const bool has_own_columns =
      one.names.size() < 2 ||
      std::ranges::count(values.names, one.names[one.names.size() / 2]) == 0;
  const bool is_far_wider =
      one.names.size() > 3 * values.names.size() || 2 * one.numbers > one.rows * values.rows;
  return one.numbers > values.numbers &&
         (values.names.size() <= 3 ||
          (one.numbers > 3 * values.numbers && has_own_columns && is_far_wider));
}

/// The columns that could name the rows, each with its heading.
std::vector<std::pair<std::string, Labels>> ways_to_name(const Study& data, const Study& sheet,
                                                         Indices& columns) {
  columns = data.where([&](Index j) {
    const std::string name = data.heading(j);
    return data[j].is_discrete() &&
           (!data[j].is_numeric() || data.is_identifier(j) || (j == 0 && name.empty()) ||
            (!name.empty() && !any_number(name) && sheet.named(name)));
  });
  std::vector<std::pair<std::string, Labels>> ways;
  for (const Index j : columns) {
    ways.emplace_back(data.heading(j), data[j].labels());
  }
  return ways;
}

/// It counts the rows, and repeats only once its numbers are too long, as 1e+05 does.
bool is_rounded_counter(const Profile& column) {
  constexpr double least_rounded = 100;
  const std::vector<double>& numbers = column.numbers;
  const auto repeat = std::ranges::adjacent_find(numbers);
  return column.is_whole && repeat != numbers.end() && std::ranges::is_sorted(numbers) &&
         *repeat >= least_rounded && 2 * (repeat - numbers.begin()) > std::ssize(numbers) &&
         std::fmod(*repeat, least_rounded) == 0;
}

void enter_specimens(Planner& planner, const Study& data, const Study* sheet,
                     std::optional<Index> key) {
  const Indices targets = data.plan.with_role(Role::target);
  Labels labels = targets.empty() ? Labels() : data[targets[0]].labels();
  if (sheet != nullptr) {
    const LabelSheet rows(sheet->table, *planner.plan.join,
                          planner.labels_file().empty()
                              ? sheet->grid.description
                              : planner.labels_file().filename().string());
    labels = key ? data[*key].labels() : rows.labels;
    for (std::string& label : key ? std::span(labels) : std::span<std::string>()) {
      label = rows.label_and_group(label, 0, true).first;
    }
  }
  for (Index j = 0; const ColumnPlan& column : data.plan.columns) {
    const bool is_id = column.role == Role::id;
    const bool holds_ids = data.is_identifier(j) || column.reason == "of ids" ||
                           (is_id && data[j].type == ColumnType::text);
    if (holds_ids && !is_rounded_counter(data[j]) && (is_id || column.role == Role::skip) &&
        column.by == By::guess) {
      planner.specimens[column.name].add(data[j].labels(), labels);
    }
    ++j;
  }
}

void describe_plan(Planner& planner, const Study& data) {
  const Plan& plan = planner.plan;
  const auto has_commas = [](const ColumnPlan& column) { return column.format.decimal == ','; };
  planner.note(Note::Type::detail, data.table.description,
               std::ranges::any_of(plan.table.columns, has_commas) ? ", and decimal commas" : "");
  if (!plan.table.outline.header.empty()) {
    planner.note(Note::Type::detail, "header: line ", listed(plan.table.outline.header));
  }
  std::set<std::string> codes;
  for (const ColumnPlan& column : plan.table.columns) {
    if (column.gap_code != 0) {
      codes.insert(number_label(column.gap_code));
    }
  }
  if (!codes.empty()) {
    planner.note(Note::Type::decision,
                 "taken for gaps, since they lie far below all other values: ", listed(codes));
  }
  const bool is_query = planner.options.expected.has_value();
  if (plan.table.label && !is_query) {
    planner.note(Note::Type::decision, "labels: from the files' names, and each ",
                 planner.options.layout == "columns" ? "column" : "row", " is a sample; ",
                 Hint{"window"}, " reads series instead");
  }
  for (const Index j : plan.table.with_role(Role::target)) {
    const bool is_guess = plan.table.columns[j].by == By::guess && !is_query;
    planner.note(is_guess ? Note::Type::decision : Note::Type::detail,
                 "labels: ", data.table.describe(j),
                 is_guess ? Message("; ", Hint{"target"}, " picks another") : Message());
  }
  planner.heeded.insert({"layout", "drop", "header", "decimal", "label_pattern"});
}

/// The column whose sheet has the labels: the wanted one, or else the first target of a model's
/// `schema`.
std::string target_to_seek(const Planner& planner, const Schema* schema, bool is_data) {
  std::string wanted = is_data && !planner.labels_file().empty() ? "" : planner.wanted();
  if (!wanted.empty() || schema == nullptr) {
    return wanted;
  }
  return schema->targets.empty() ? schema->target : schema->targets[0];
}

} // namespace

std::pair<Grid, std::optional<Grid>> choose_sheets(Planner& planner, const fs::path& path,
                                                   bool is_data) {
  const ReadOptions& options = planner.options;
  const Schema* schema = is_data && options.expected ? &options.expected->schema : nullptr;
  const std::string asked = is_data ? options.variable : "";
  const std::vector<Grid>& grids = planner.sources.grids(path, asked);
  if (grids.size() == 1 && grids[0].sheet.empty()) {
    return {grids[0], {}};
  }
  const std::string name = target_to_seek(planner, schema, is_data);
  std::vector<SheetSummary> sheets;
  Labels all;
  for (const Grid& grid : grids) {
    all.push_back(grid.sheet);
    if (SheetSummary one = summary_of(grid, planner, name); one.rows > 0) {
      sheets.push_back(std::move(one));
    }
  }
  const auto those = [&](const auto& test) {
    std::vector<SheetSummary> some;
    std::ranges::copy_if(sheets, std::back_inserter(some), test);
    return some;
  };
  const std::string kept = asked.empty() && schema != nullptr ? schema->variable : asked;
  std::vector<SheetSummary> among =
      those([&](const SheetSummary& one) { return name_key(one.grid->sheet) == name_key(kept); });
  if (sheets.empty() || (among.empty() && !asked.empty())) {
    fail("no such sheet has cells; name one with ", Hint{"variable"}, ". The file has ",
         listed(all));
  }
  const std::vector<SheetSummary> with_name = those(&SheetSummary::has_name);
  const auto outweighs = [&](const SheetSummary& one) {
    return !one.has_name && std::ranges::all_of(with_name, [&](const SheetSummary& other) {
      return is_data_for(one, other);
    });
  };
  among = among.empty() && is_data && !with_name.empty() ? those(outweighs) : among;
  among = among.empty() ? with_name : among;
  const SheetSummary data = largest_of(among.empty() ? sheets : among, is_data);
  const Grid* labels =
      data.has_name || with_name.empty() ? nullptr : largest_of(with_name, false).grid;
  for (const SheetSummary& other : is_data ? sheets : decltype(sheets)()) {
    if (other.grid != data.grid && other.grid != labels) {
      planner.plan.sheets.push_back(
          {other.grid->sheet, Role::skip, asked.empty() ? By::guess : By::user, "beside the data"});
    }
  }
  planner.heeded.insert(is_data ? "variable" : "");
  return {*data.grid, labels != nullptr ? std::optional(*labels) : std::nullopt};
}

void plan_table(Planner& planner, const fs::path& path, const SampleFile& whole) {
  const auto [grid, other_sheet] = choose_sheets(planner, path, true);
  const fs::path file = planner.labels_file();
  std::optional<Study> sheet;
  if (!file.empty() || (other_sheet && planner.options.labels != "none")) {
    sheet = file.empty() ? study_sheet(planner, *other_sheet) : study_sheet(planner, file);
  }
  Study data(grid, planner, hints_of(planner));
  if (const std::string wanted = planner.wanted();
      sheet && !wanted.empty() && find_targets(planner, *sheet).empty() &&
      std::ranges::any_of(data.table.names, std::bind_front(&Planner::wants, &planner))) {
    planner.note(Note::Type::warning, file.string(),
                 " is not used, since the target is in the data");
    sheet.reset();
  }
  find_layout(planner, data, sheet ? &*sheet : nullptr);
  std::optional<Index> key;
  if (Indices columns; sheet) {
    const auto ways = ways_to_name(data, *sheet, columns);
    const auto way = plan_join(planner, *sheet, file, ways, data.table.rows);
    key = way ? std::optional(columns[*way]) : std::nullopt;
    planner.note(Note::Type::detail,
                 "labels: ", file.empty() ? sheet->grid.description : file.string(),
                 key ? ", joined on " + data.table.describe(*key) : ", by position");
    planner.heeded.insert("join");
  }
  data.plan.label = whole.label;
  data.plan.group = whole.group;
  assign_roles(planner, data, sheet || whole.label, key);
  enter_specimens(planner, data, sheet ? &*sheet : nullptr, key);
  planner.plan.table = data.plan;
  describe_plan(planner, data);
}

} // namespace vicinal
