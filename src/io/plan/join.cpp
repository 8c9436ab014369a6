// Finds how samples pair with the rows of a sheet of labels, and which of its columns to learn.
#include "io/plan/join.hpp"

#include "base/fail.hpp"
#include "io/formats/names.hpp"

namespace vicinal {
namespace {

/// Blanks part an id from its label only if the first words differ, and labels such as "ripe pear"
/// do not.
Grid list_grid(const fs::path& path) {
  Grid words = text_grid(path, ' ');
  const std::vector<Record> rows = words.first_rows(2000, 100'000);
  std::set<std::string_view> firsts;
  std::set<std::string_view> seconds;
  bool has_ids = !rows.empty();
  for (const Record& row : rows) {
    firsts.insert(row[0].text);
    seconds.insert(row[1].text);
    has_ids = has_ids && row.size() > 1 && row.size() == rows.back().size();
  }
  const bool is_table =
      has_ids && (names_sample_file(rows.back()[0].spelled()) || rows.back()[0].is_numeral() ||
                  (firsts.size() == rows.size() &&
                   (seconds.size() < rows.size() || rows.back()[1].is_numeral())));
  return is_table ? words : text_grid(path, '\n');
}

OutlineHints sheet_hints(const Planner& planner, const std::string& header = {}) {
  OutlineHints hints = hints_of(planner);
  hints.header = header;
  hints.keeps_bare_ids = true;
  hints.is_name = [known = hints.is_name](const std::string& name) {
    return known(name) || name == "choice";
  };
  return hints;
}

/// One way to pair the samples with the sheet's rows.
struct Matching {
  Index key;
  Index way;
  Pairing pairing;
  /// For each sample its row, or -1.
  Indices rows;
  /// Numbers that happen to be the files' count for less than names with their endings.
  std::tuple<bool, Index, Index> merit;
};

Matching candidate_of(const Study& sheet, Index key, Index way, const Labels& names,
                      Pairing pairing) {
  const Labels ids = sheet[key].labels();
  const IdIndex index(ids, pairing);
  Matching one{key, way, pairing, {}, {}};
  for (const std::string& name : names) {
    one.rows.push_back(
        index.keeps_ids_apart || pairing == Pairing::id ? index.find(name).value_or(-1) : -1);
  }
  std::set<Index> used(one.rows.begin(), one.rows.end());
  used.erase(-1);
  one.merit = {!used.empty() && std::ranges::any_of(ids, names_sample_file), std::ssize(used),
               std::ssize(names) - std::ranges::count(one.rows, -1)};
  return one;
}

class JoinFinder {
public:
  using Names = std::vector<std::pair<std::string, Labels>>;
  JoinFinder(Planner& planner, Study& sheet, const fs::path& file, const Names& names)
      : planner_(planner), sheet_(sheet), names_(names),
        name_(file.empty() ? sheet.grid.description : file.filename().string()),
        join_(planner.plan.join.emplace(JoinPlan{file.string()})) {}

  std::optional<Index> run(Index count) {
    const std::optional<Matching> best =
        planner_.options.join == "position" ? std::nullopt : best_pairing(count);
    if (!best) {
      pair_by_position(count);
    }
    for (ColumnPlan& column : sheet_.plan.columns) {
      static_cast<Item&>(column) = {column.name, Role::skip, By::guess,
                                    "of " + name_ + " beside the target"};
    }
    if (best) {
      join_.pairing = best->pairing;
      static_cast<Item&>(sheet_.plan.columns[best->key]) = {sheet_.plan.columns[best->key].name,
                                                            Role::id};
    }
    find_target();
    join_.table = sheet_.plan;
    if (best) {
      find_replicates(*best);
    }
    return best ? std::optional(best->way) : std::nullopt;
  }

private:
  [[nodiscard]] Indices key_columns() const {
    if (!planner_.options.join.empty() && planner_.options.join != "position") {
      return {sheet_.chosen(planner_.options.join, "join")};
    }
    const Indices targets = find_targets(planner_, sheet_);
    return sheet_.where([&](Index j) {
      return sheet_[j].is_discrete() && std::ranges::count(targets, j) == 0 &&
             sheet_.table.width > 1 && !names_label_column(sheet_.heading(j)) &&
             (2 * sheet_[j].distinct > sheet_[j].filled ||
              (sheet_.is_identifier(j) && sheet_[j].distinct > 2));
    });
  }

  /// Rows that are only numbered on both sides, from 0 here and 1 there, must not slip by one.
  [[nodiscard]] bool only_number_rows(const Matching& one, Index count) const {
    const Profile own = Profile::of(names_[one.way].second);
    return sheet_[one.key].counts_rows() && own.counts_rows() && own.numbers[0] <= 1 &&
           sheet_.table.rows == count &&
           (names_[one.way].first.empty() || sheet_.heading(one.key).empty());
  }

  [[nodiscard]] std::optional<Matching> best_pairing(Index count) const {
    std::vector<Matching> all;
    for (const Index key : key_columns()) {
      for (Index way = 0; way < std::ssize(names_); ++way) {
        std::optional<Matching> best;
        for (const Pairing pairing :
             {Pairing::id, Pairing::name, Pairing::prefix, Pairing::folder}) {
          if (!best || std::ranges::count(best->rows, -1) > 0) { // a looser one must find more rows
            Matching one = candidate_of(sheet_, key, way, names_[way].second, pairing);
            best = !best || std::get<1>(one.merit) > std::get<1>(best->merit) ? one : *best;
          }
        }
        if (is_convincing(*best) && !only_number_rows(*best, count)) {
          all.push_back(*best);
        }
      }
    }
    const auto best = std::ranges::max_element(all, {}, &Matching::merit);
    for (const Matching& other : all) {
      if (other.merit == best->merit && other.rows != best->rows && other.key != best->key &&
          !is_same_name(*best) && !is_same_name(other)) {
        fail("both ", sheet_.described({best->key, other.key}), " in ", name_,
             " could name the samples; say which with ", Hint{"join"},
             sheet_.choices("join", {best->key, other.key}));
      }
    }
    const auto namesake = std::ranges::find_if(
        all, [&](const Matching& one) { return one.merit == best->merit && is_same_name(one); });
    return all.empty() ? std::nullopt : std::optional(namesake != all.end() ? *namesake : *best);
  }

  [[nodiscard]] bool is_same_name(const Matching& one) const {
    return !names_[one.way].first.empty() &&
           name_key(names_[one.way].first) == name_key(sheet_.heading(one.key));
  }

  /// Under one name, a few ids that match are enough. Under two, they may do so by chance.
  [[nodiscard]] bool is_convincing(const Matching& one) const {
    const auto [has_endings, rows, samples] = one.merit;
    const Labels& names = names_[one.way].second;
    const bool are_files = names_[one.way].first == "/";
    const Index distinct = std::ssize(std::set(names.begin(), names.end()));
    const bool is_numeric = sheet_[one.key].is_numeric();
    return rows > 0 &&
           (are_files || is_same_name(one) || !planner_.options.join.empty() ||
            (5 * samples > 2 * std::ssize(names) &&
             (!is_numeric || 5 * rows > std::min(distinct, sheet_[one.key].distinct) * 2) &&
             (!is_numeric || 20 * rows > std::ssize(names))));
  }

  void pair_by_position(Index count) {
    // A list shows by its length whether its first line is a header.
    const bool has_header = !sheet_.table.names.empty();
    if (!sheet_.grid.is_tidy && sheet_.table.rows == count + (has_header ? -1 : 1) &&
        (has_header
             ? sheet_.table.width == 1 && !names_labels(sheet_.heading(0)) &&
                   !sheet_[0].is_numeric()
             : !sheet_[0].is_numeric() &&
                   std::ranges::count(sheet_[0].labels(), sheet_[0].cells[0].label()) == 1)) {
      sheet_ = Study(Grid(sheet_.grid), planner_, sheet_hints(planner_, has_header ? "no" : "yes"));
    }
    const Indices keys = key_columns();
    const auto key = std::ranges::find_if(keys, [&](Index j) {
      return sheet_.is_identifier(j) ||
             (j == 0 && !sheet_[j].is_numeric() && sheet_[j].is_unique());
    });
    const bool are_files = !names_.empty() && names_[0].first == "/";
    if (planner_.options.join == "position" || (key == keys.end() && !are_files)) {
      return;
    }
    const Remedies in_order{sheet_.table.rows == count ? std::vector{Hint{"join", "position"}}
                                                       : std::vector<Hint>()};
    if (are_files) {
      fail(name_, " names none of the files, such as ",
           fs::path(names_[0].second[0]).filename().string(),
           "; it needs a column of their names beside the labels. If the tables hold the samples "
           "themselves, name just those in place of their folder",
           in_order);
    }
    const Profile& ids = sheet_[*key];
    const auto own = std::ranges::find_if(names_, [](const auto& way) {
      const Profile profile = Profile::of(way.second);
      return !(profile.counts_rows() && profile.numbers[0] <= 1) &&
             ((names_identifier(way.first) && 10 * profile.distinct > profile.filled) ||
              profile.is_unique());
    });
    if (own != names_.end() && !(ids.counts_rows() && ids.numbers[0] <= 1)) {
      fail("the ids in ", sheet_.table.describe(*key), " of ", name_, ", such as '",
           ids.cells[0].label(), "', do not match the data's, such as '", own->second[0],
           "'; spell them alike, or pair the rows in order with ", Hint{"join", "position"},
           in_order);
    }
    if (ids.is_whole && !std::ranges::is_sorted(ids.numbers) &&
        std::ranges::max(ids.numbers) <= static_cast<double>(count)) {
      fail(name_,
           " numbers the samples in another order, and the data has no ids; sort it, or "
           "give the data the same column",
           in_order);
    }
    planner_.note(Note::Type::decision, "labels: by position, since the data has no column like ",
                  sheet_.table.describe(*key), " in ", name_);
  }

  /// Roboflow writes a column of 0 or 1 for each class.
  [[nodiscard]] bool is_one_hot(const Indices& columns) const {
    const Mat rows = sheet_.profiles->some_rows(columns);
    return columns.size() > 1 && !sheet_.table.names.empty() &&
           (rows.array() == 0 || rows.array() == 1).all() &&
           std::ranges::all_of(columns, [&](Index j) { return sheet_[j].is_whole; }) &&
           10 * (rows.rowwise().sum().array() == 1).count() > 8 * rows.rows();
  }

  void find_target() {
    if (const Indices named = find_targets(planner_, sheet_);
        !named.empty() || !planner_.wanted().empty()) {
      naming(name_, [&] {
        make_targets(planner_, sheet_,
                     named.empty() ? Indices{sheet_.chosen(planner_.wanted(), "target")} : named,
                     planner_.wanted().empty() ? By::file : By::user);
      });
      return;
    }
    const auto& model = planner_.options.expected;
    const auto is_open = [&](Index j) {
      return sheet_.plan.columns[j].role != Role::id &&
             (sheet_.table.width == 1 || !names_sample_file(sheet_[j].cells.back().spelled()));
    };
    Indices found;
    for (const std::function<bool(Index)>& sign : std::initializer_list<std::function<bool(Index)>>{
             [&](Index j) {
               return model && !model->schema.target.empty() &&
                      sheet_.heading(j) == model->schema.target;
             },
             [&](Index j) {
               return names_label_column(sheet_.heading(j)) || sheet_.heading(j) == "choice";
             },
             [&](Index j) {
               return sheet_.heading(j) == "y" || lower_case(sheet_.heading(j)) == "value";
             },
             [&](Index j) {
               return sheet_[j].filled > 0 && !sheet_.is_identifier(j) &&
                      sheet_[j].type != ColumnType::date &&
                      (wants_numbers(planner_.options)
                           ? sheet_[j].is_numeric()
                           : sheet_[j].is_numeric() || !sheet_[j].is_unique());
             },
             [](Index) { return true; }}) {
      found = found.empty() ? sheet_.where([&](Index j) { return is_open(j) && sign(j); }) : found;
    }
    if (found.size() != 1 && !is_one_hot(found)) {
      fail("cannot tell which column of ", name_, " to learn: it could be ",
           sheet_.described(found), "; give its name or number with ", Hint{"target"},
           sheet_.choices("target", found));
    }
    for (const Index j : found) {
      make_target(planner_, sheet_, j, By::guess);
    }
  }

  void find_replicates(const Matching& pairing) {
    const Indices targets = sheet_.plan.with_role(Role::target);
    const Labels all = sheet_[targets[0]].labels();
    Labels ids;
    Labels labels;
    for (const Index row : pairing.rows) {
      if (row >= 0) {
        ids.push_back(std::to_string(row));
        labels.push_back(row < std::ssize(all) ? all[row] : "");
      }
    }
    join_.makes_groups =
        planner_.options.groups.empty() &&
        are_replicates({ids, labels}, sheet_.plan.columns[targets[0]].type != ColumnType::number);
  }

  Planner& planner_;
  Study& sheet_;
  const Names& names_;
  std::string name_;
  JoinPlan& join_;
};

} // namespace

Study study_sheet(Planner& planner, const fs::path& path) {
  std::optional<Study> sheet;
  naming(path, [&] {
    if (const Arrays& arrays = planner.sources.arrays(path); !arrays.empty()) {
      const VariablePlan labels = find_labels(planner, arrays);
      const TablePlan plan{.sheet = labels.name, .values = labels.column};
      Grid grid = planner.sources.table(path, plan);
      grid.names = {planner.wanted().empty() ? labels.name : planner.wanted()};
      sheet.emplace(grid, planner, OutlineHints());
      sheet->plan.sheet = plan.sheet;
      sheet->plan.values = plan.values;
      return;
    }
    const Grid grid = choose_sheets(planner, path, false).first;
    sheet.emplace(grid.separator == ' ' || grid.separator == '\n' ? list_grid(path) : grid, planner,
                  sheet_hints(planner));
    if (sheet->table.rows == 1 && sheet->table.width > 2 && sheet->table.names.empty() &&
        !names_sample_file(sheet->profiles.value()[0].cells[0].spelled())) { // a list on one line
      sheet->plan.layout = "columns";
      sheet->reshape(planner);
    }
  });
  return std::move(*sheet);
}

Study study_sheet(const Planner& planner, const Grid& grid) {
  return {grid, planner, sheet_hints(planner)};
}

std::optional<Index> plan_join(Planner& planner, Study& sheet, const fs::path& file,
                               const std::vector<std::pair<std::string, Labels>>& names,
                               Index count) {
  return JoinFinder(planner, sheet, file, names).run(count);
}

} // namespace vicinal
