// Tells a table's features from its target, and from the columns that are neither.
#include "base/fail.hpp"
#include "io/formats/names.hpp"
#include "io/plan/join.hpp"
#include "io/plan/leaks.hpp"
#include "numeric/axis.hpp"

namespace vicinal {
namespace {

/// Each phase gives roles to some of the columns that are still open.
class RoleFinder {
public:
  RoleFinder(Planner& planner, Study& data)
      : planner_(planner), options_(planner.options), data_(data), columns_(data.plan.columns),
        is_open_(columns_.size(), true) {}

  void run(bool has_sheet, std::optional<Index> key) {
    wants_target_ = !has_sheet && options_.labels != "none";
    by_user();
    if (key && columns_[*key].role != Role::group) {
      give(*key, Role::id, By::guess);
    }
    by_file();
    for (const Index j : open([&](Index k) {
           return data_[k].filled == 0 && data_.heading(k).empty() && !is_models_row();
         })) {
      give(j, Role::skip, By::file, "without values");
    }
    if (options_.expected) {
      by_model();
    }
    if (!has_features_) {
      take_spectrum();
    }
    find_places();
    if (wants_target_) {
      guess_target();
    }
    find_ids();
    if (!has_features_ && data_.table.row_word != "row") {
      leaks_.refuse_given_target(open());
    }
    for (const Index j : open()) {
      settle(j);
    }
  }

private:
  [[nodiscard]] Indices open(const std::function<bool(Index)>& wanted = {}) const {
    return data_.where([&](Index j) { return is_open_[j] && (!wanted || wanted(j)); });
  }
  [[nodiscard]] bool is_models_row() const {
    return options_.expected && data_.table.names.empty() &&
           suits_model(options_, data_.table.width);
  }

  void give(Index j, Role role, By by, const std::string& reason = {}) {
    static_cast<Item&>(columns_[j]) = {columns_[j].name, role, by, reason};
    is_open_[j] = false;
  }
  void give_targets(const Indices& columns, By by) {
    make_targets(planner_, data_, columns, by);
    for (const Index j : columns) {
      is_open_[j] = wants_target_ = false;
    }
  }

  void by_user() {
    for (const std::string& name : options_.drop) {
      for (const std::string& one :
           data_.find(name, "drop") ? Labels{name} : split_line(name, ',').texts()) {
        give(data_.chosen(one, "drop"), Role::skip, By::user, "left out on request");
      }
    }
    if (std::error_code absent;
        !options_.groups.empty() && options_.groups != "none" &&
        !fs::is_regular_file(options_.groups, absent) &&
        (data_.find(options_.groups) ||
         options_.groups.find_first_of("^*+\\") == std::string::npos)) { // no pattern
      give(data_.chosen(options_.groups, "groups"), Role::group, By::user);
    }
    if (const std::string wanted = planner_.wanted(); wants_target_ && !wanted.empty()) {
      Indices columns = find_targets(planner_, data_);
      if (columns.empty()) {
        columns = {data_.chosen(wanted, options_.target.empty() ? "labels" : "target")};
      }
      for (const Index j : columns) {
        const Indices namesakes =
            data_.where([&](Index k) { return data_.heading(k) == data_.heading(j); });
        if (namesakes.size() > 1 && planner_.wants(data_.heading(j)) &&
            columns_[j].name == data_.heading(j)) {
          fail(data_.described(namesakes),
               " have the same name; give the number of the one to learn",
               data_.choices("target", namesakes));
        }
      }
      give_targets(columns, By::user);
    }
  }

  /// Orange gives roles on a line under the header, or before a name, as in "mC#mass".
  void by_file() {
    static const std::regex flagged("([cmi]?)([CDST]?)#(.+)");
    roles_ = data_.table.roles;
    roles_.resize(columns_.size());
    for (const Record& row :
         data_.plan.layout == "rows" ? data_.found.above : std::vector<Record>()) {
      for (const Index j : data_.where([&](Index k) {
             return row[k].text == "class" || row[k].text == "meta" || row[k].text == "ignore";
           })) {
        roles_[j] = data_.heading(j) == row[j].text ? roles_[j] : row[j].text;
      }
    }
    for (const Index j : data_.where([&](Index k) { return data_.heading(k).find('#') - 1 < 2; })) {
      if (std::smatch match;
          data_.heading(j).size() < 200 && std::regex_match(data_.table.names[j], match, flagged)) {
        roles_[j] = match[1] == "c"   ? "class"
                    : match[1] != ""  ? "meta"
                    : match[2] == "D" ? "category"
                                      : "";
      }
    }
    for (const Index j :
         open([&](Index k) { return roles_[k] == "meta" || roles_[k] == "ignore"; })) {
      give(j, Role::skip, By::file, "that the file sets aside");
    }
    const Indices classes = open([&](Index j) { return roles_[j] == "class"; });
    if (wants_target_ && classes.size() == 1) {
      give_targets(classes, By::file);
    }
  }

  /// By their names, on an axis of their own, or where they stood in training.
  void by_model() {
    const Schema& schema = options_.expected->schema;
    const bool has_names = !data_.table.names.empty();
    if (const auto j = wants_target_ && has_names && !schema.target.empty()
                           ? data_.named(schema.target)
                           : std::nullopt;
        j && is_open_[*j]) {
      give_targets({*j}, By::file);
    }
    if (wants_target_ && !schema.targets.empty()) {
      give_targets(has_names ? find_targets(planner_, data_) : Indices(), By::file);
      wants_target_ = false;
    }
    if (!schema.axis.empty() && has_names) {
      take_spectrum();
    }
    Indices found;
    if (has_names && !has_features_ && !schema.feature_names.empty()) {
      for (const std::string& name : schema.feature_names) {
        const auto j = data_.named(name);
        if (!j) {
          fail("the model needs the column '", name, "'; the columns are ",
               data_.described(all_indices(data_.table.width)));
        }
        found.push_back(*j);
      }
    } else if (!has_features_) {
      found = by_position(schema);
    }
    for (std::size_t k = 0; k < found.size(); ++k) {
      const bool is_category = k < schema.columns.size() && !schema.columns[k].categories.empty();
      give(found[k], is_category ? Role::category : Role::feature, By::file);
      has_features_ = true;
    }
  }

  [[nodiscard]] Indices by_position(const Schema& schema) {
    Indices left =
        open([&](Index j) { return !wants_target_ || !names_label_column(data_.heading(j)); });
    if (suits_model(options_, std::ssize(left))) {
      return left;
    }
    const std::string letters = source_columns(schema, data_.table.width);
    if (const std::size_t j = letters.find('t'); j != std::string::npos && wants_target_) {
      give_targets({static_cast<Index>(j)}, By::file);
    }
    return data_.where([&](Index j) { return !letters.empty() && letters[j] == 'f'; });
  }

  void take_spectrum() {
    const Indices run = find_spectrum(data_, open());
    const bool has_axis =
        std::ranges::any_of(run, [&](Index j) { return columns_[j].place.has_value(); });
    for (const Index j : run) {
      const bool is_stray = has_axis && !columns_[j].place;
      // A query keeps its empty points, which the model takes as missing.
      const bool is_empty = data_[j].filled == 0 && !options_.expected &&
                            std::ssize(data_[j].cells) == data_.table.rows;
      give(j, is_stray || is_empty ? Role::skip : Role::feature, By::guess,
           is_stray   ? "where the axis turns back"
           : is_empty ? "without values"
                      : "");
    }
    has_features_ = is_spectrum_ = !run.empty();
  }

  /// Whole numbers amid other measurements, such as an age, may be one more of those. Unless their
  /// name says that they are labels, the last column is then as likely to be the target.
  [[nodiscard]] Indices with_rival(Indices found) const {
    const Indices others =
        open([&](Index j) { return data_[j].is_numeric() && !data_.is_identifier(j); });
    if (found.size() == 1 && !options_.expected && !is_spectrum_ && !inspects(options_) &&
        data_[found[0]].is_numeric() && !data_.heading(found[0]).empty() &&
        !names_labels(data_.heading(found[0])) && !names_label_column(data_.heading(found[0])) &&
        !roles_[found[0]].ends_with("category") && !wants_numbers(options_) && !others.empty() &&
        others.front() < found[0] && found[0] < others.back()) {
      found.push_back(others.back());
    }
    return found;
  }

  void guess_target() {
    const bool is_query = options_.expected && has_features_;
    for (const auto& sign : signs_of_target(options_, data_, roles_, is_spectrum_)) {
      static const std::regex of_splits("(is.?)?(train(ing)?|test)|split|(sub)?set|fold|partition",
                                        std::regex::icase);
      const Indices found = with_rival(
          open([&](Index j) { return sign(j) && !matches(data_.heading(j), of_splits); }));
      if (found.size() > 1 && !is_query) {
        fail("cannot tell which column to learn: it could be ", data_.described(found),
             "; give its name or number with ", Hint{"target"}, ", or give ",
             Hint{"labels", "none"}, data_.choices("target", found));
      }
      // A query's other columns are not its target, if training named that.
      if (found.size() == 1 &&
          (!is_query || options_.expected->schema.target.empty() || data_.table.names.empty() ||
           names_label_column(data_.heading(found[0])) || !wants_numbers(options_))) {
        give_targets(found, By::guess);
      }
      if (!found.empty()) {
        return;
      }
    }
    const Indices left =
        open([&](Index j) { return data_[j].filled > 0 && !data_.is_identifier(j); });
    planner_.note(Note::Type::no_labels, "no labels found: name the column to learn with ",
                  Hint{"target"}, ", or a file with ", Hint{"labels"},
                  left.empty() ? "" : "; the columns are " + data_.described(left),
                  data_.choices("target", left));
  }

  /// The two that give x and y on a map.
  void find_places() {
    const Indices places = open([&](Index j) {
      const std::string name = lower_case(data_.heading(j));
      return has_features_ && !data_.table.names.empty() && data_[j].is_numeric() &&
             (name == "x" || name == "y" || (name.empty() && j < 2));
    });
    for (const Index j : places.size() == 2 ? places : Indices()) {
      give(j, Role::place, By::guess);
    }
  }

  [[nodiscard]] bool is_time(Index j) const {
    static const std::regex stamp(R"(.*(time.?stamp|date(.?time)?))", std::regex::icase);
    static const std::regex clock(R"((time|t)\b.*|time_.*)", std::regex::icase);
    const Profile& own = data_[j];
    // A log's clock only goes on, so every later row would be unlike those before.
    return own.type == ColumnType::date || roles_[j] == "date" ||
           (own.is_numeric() && own.cells.size() > 3 && std::ranges::is_sorted(own.numbers) &&
            own.numbers.front() < own.numbers.back() &&
            (matches(data_.heading(j), stamp) ||
             (inspects(options_) && matches(data_.heading(j), clock))));
  }

  /// The most telling first.
  [[nodiscard]] std::vector<ColumnTest> signs_of_id() const {
    const auto is_named = [this](Index j) {
      return data_.is_identifier(j) && !data_.heading(j).empty();
    };
    return {
        [=, this](Index j) { return is_named(j) && data_[j].is_unique(); },
        [this](Index j) {
          return data_[j].is_unique() && !data_[j].is_numeric() &&
                 (data_[j].cells.size() > 1 || is_spectrum_ || (has_features_ && j == 0));
        },
        [this](Index j) { return is_time(j) && (data_[j].is_unique() || data_[j].is_numeric()); },
        [=, this](Index j) {
          return is_named(j) && (data_[j].is_numeric() || 2 * data_[j].distinct > data_[j].filled ||
                                 has_features_);
        },
        [this](Index j) { return data_.is_identifier(j) && data_[j].is_unique(); },
        [this](Index j) {
          return is_spectrum_ && data_[j].type == ColumnType::text &&
                 2 * data_[j].singles > data_[j].filled;
        }};
  }

  /// One names the samples, even if the user has left it out. The others are set aside.
  void find_ids() {
    const auto is_free = [&](Index j) {
      return is_open_[j] || (columns_[j].role == Role::skip && data_.is_identifier(j));
    };
    const Indices free = data_.where(is_free);
    for (const auto& sign : signs_of_id()) {
      const auto best = std::ranges::find_if(free, sign);
      if (best != free.end() && data_.plan.with_role(Role::id).empty()) {
        give(*best, Role::id, is_open_[*best] ? By::guess : columns_[*best].by);
      }
    }
  }

  /// Text, or whole numbers that their heading calls a code.
  [[nodiscard]] bool is_category(Index j) const {
    static const std::regex coded(R"((.*[ _.-])?code\W*)", std::regex::icase);
    return data_[j].type == ColumnType::text ||
           (data_[j].is_whole && matches(data_.heading(j), coded));
  }

  /// Null if the column is a feature. The file may have declared it a category.
  [[nodiscard]] const char* reason_to_skip(Index j, bool is_declared) const {
    static const std::regex remarks(R"(\W*(comments?|remarks?|notes?|description|url|doi)\W*)",
                                    std::regex::icase);
    const Profile& own = data_[j];
    const bool is_text = is_category(j);
    if (own.type == ColumnType::empty && std::ssize(own.cells) == data_.table.rows) {
      return "without values";
    }
    if (is_spectrum_ && !options_.expected && leaks_.names_specimens(j, is_text)) {
      return "of ids";
    }
    if (has_features_) {
      return is_spectrum_ ? "beside the spectrum" : "that the model does not use";
    }
    static const std::regex split("(is.?)?train(ing)?|is.?test|split|fold", std::regex::icase);
    if (own.is_discrete() && own.distinct <= 10 && matches(data_.heading(j), split)) {
      return "that splits the rows for a test";
    }
    if (is_time(j)) {
      return "of dates or times";
    }
    if (inspects(options_) && own.is_discrete() && !data_.plan.with_role(Role::target).empty() &&
        names_verdicts(data_, j)) {
      return "of further verdicts, which a new sample would lack";
    }
    if ((is_text || is_declared) && own.distinct == 1 && own.filled == data_.table.rows) {
      return "with one word throughout";
    }
    if (!is_declared && ((data_.is_identifier(j) && (own.is_numeric() || own.distinct > 20)) ||
                         leaks_.names_specimens(j, is_text) || leaks_.names_units(j))) {
      return "of ids";
    }
    const bool is_stray = !data_.table.names.empty() && data_.heading(j).empty() &&
                          2 * own.filled < std::ssize(own.cells);
    const bool is_prose =
        is_stray || 2 * own.singles > own.filled || matches(data_.heading(j), remarks);
    return !is_declared && is_text && is_prose ? "of free text" : nullptr;
  }

  /// Settles a column that has no special role.
  void settle(Index j) {
    const Profile& own = data_[j];
    const bool is_declared = roles_[j].ends_with("category");
    const bool is_text = is_category(j) || is_declared;
    if (const char* reason = reason_to_skip(j, is_declared)) {
      give(j, Role::skip, By::guess, reason);
      return;
    }
    const Leaks::Mirror mirror = leaks_.mirror(j);
    if (mirror == Leaks::Mirror::restates) {
      give(j, Role::skip, By::guess, "repeating the target");
      return;
    }
    if (mirror == Leaks::Mirror::in_own_words) {
      planner_.note(Note::Type::warning, data_.table.describe(j),
                    " tells the target exactly; if it only repeats that, the accuracy means "
                    "nothing, so give ",
                    Hint{"drop", columns_[j].name});
    }
    // Words among numbers are a way to mark gaps. But one in a short column is a slip.
    columns_[j].words_are_gaps = own.words > 1 || own.filled >= 10;
    give(j, is_text ? Role::category : Role::feature, is_declared ? By::file : By::guess);
    columns_[j].gap_code = is_text ? 0 : own.gap_code;
    columns_[j].offset = is_text ? 0 : offset_for(own.numbers, data_.table.width);
  }

  Planner& planner_;
  const ReadOptions& options_;
  Study& data_;
  Leaks leaks_{options_, data_};
  std::vector<ColumnPlan>& columns_;
  std::vector<bool> is_open_;
  Labels roles_; // that the file declares
  bool wants_target_ = false;
  bool has_features_ = false; // all of them, so that what is still open is none
  bool is_spectrum_ = false;
};

} // namespace

std::string source_columns(const Schema& schema, Index width) {
  std::string letters = schema.source_columns;
  if (std::ssize(letters) != width) {
    std::erase(letters, 't');
  }
  return std::ssize(letters) == width ? letters : "";
}

void assign_roles(Planner& planner, Study& data, bool has_sheet, std::optional<Index> key) {
  RoleFinder(planner, data).run(has_sheet, key);
}

} // namespace vicinal
