// Turns the rows of a table into samples.
#include "base/fail.hpp"
#include "base/number.hpp"
#include "base/unicode.hpp"
#include "io/formats/names.hpp"
#include "io/ingest/readers.hpp"
#include "io/ingest/spectra.hpp"

#include <unordered_map>

namespace vicinal {
namespace {

constexpr double greatest = std::numeric_limits<float>::max();

/// Male is male, but the genotypes Aa and aa differ.
std::string category_key(const std::string& text) {
  const std::string key = name_key(text);
  return key.size() > 2 || key == "no" ? key : comparable(text);
}

/// The plan's features: along their axis, or else in the order in which the model has their names.
Indices ordered_features(const Grid& table, const TablePlan& plan, const Schema* model) {
  Indices features = all_indices(table.width);
  std::erase_if(features, [&](Index j) {
    return plan.columns[j].role != Role::feature && plan.columns[j].role != Role::category;
  });
  const auto place = [&](Index j) { return plan.columns[j].place; };
  const bool has_axis = !features.empty() && std::ranges::all_of(features, [&](Index j) {
    return place(j).has_value();
  });
  if (has_axis && !std::ranges::is_sorted(features, std::greater(), place)) {
    std::ranges::stable_sort(features, {}, place);
  }
  if (model == nullptr || (has_axis && !model->axis.empty()) || table.names.empty() ||
      model->feature_names.empty()) {
    return features;
  }
  std::map<std::string, Index> by_name;
  for (const bool exactly : {true, false}) {
    for (const Index j : features) {
      by_name.emplace(exactly ? plan.columns[j].name : "\n" + name_key(plan.columns[j].name), j);
    }
  }
  features.clear();
  for (const std::string& name : model->feature_names) {
    const auto found = by_name.find(by_name.contains(name) ? name : "\n" + name_key(name));
    if (found == by_name.end()) {
      fail("the model needs the column '", name, "', which is no feature here");
    }
    features.push_back(found->second);
  }
  return features;
}

class TableReader {
public:
  TableReader(Collector& collector, const Grid& table, const TablePlan& plan,
              const LabelSheet* sheet)
      : collector_(collector), schema_(collector.data.schema), table_(table), plan_(plan),
        sheet_(sheet), model_(collector.model()), features_(ordered_features(table, plan, model_)),
        targets_(plan.with_role(Role::target)), ids_(plan.with_role(Role::id)),
        groups_(plan.with_role(Role::group)), places_(plan.with_role(Role::place)),
        values_(features_.size()) {
    if (features_.empty()) {
      fail(
          "no column is left to learn from; a table needs numbers or categories beside its labels");
    }
    std::ranges::stable_sort(places_, {},
                             [&](Index j) { return lower_case(plan.columns[j].name); });
    const bool are_named_by_groups =
        groups_.size() == 1 &&
        (model_ != nullptr || sheet != nullptr || plan.columns[groups_[0]].by == By::guess);
    ids_ = ids_.empty() && are_named_by_groups ? groups_ : ids_;
    const bool is_library = plan.layout == "columns" && targets_.size() == 1 &&
                            plan.columns[targets_[0]].name == "sample";
    ids_ = ids_.empty() && is_library ? targets_ : ids_;
    adopt_columns();
    prepare_cells();

    // The names of a library's spectra are no secret, but a table's ids may be.
    collector.data.has_private_names |=
        !(plan.layout == "columns" && onto_axis_) && !(ids_.empty() && places_.empty());
    collector.expect(table.rows, onto_axis_ ? std::ssize(schema_.axis) : std::ssize(features_));
  }

  void run() {
    table_.for_each([&](const Record& row) { add(row); });
    if (sheet_ != nullptr) {
      sheet_->require_rows(count_);
    }
    for (const auto& [k, words] : words_) {
      collector_.note(Note::Type::warning, table_.describe(features_[k]), " has ", words.first,
                      words.first > 1 ? " cells that are no numbers" : " cell that is no number",
                      ", such as ", words.second, "; such a cell counts as a gap");
    }
  }

private:
  /// Settles the data's names, and its axis or its columns.
  void adopt_columns() {
    Labels names;
    Axis axis;
    for (const Index j : features_) {
      names.insert(names.end(), table_.names.empty() ? 0 : 1, plan_.columns[j].name);
      axis.insert(axis.end(), plan_.columns[j].place ? 1 : 0, plan_.columns[j].place.value_or(0));
    }
    const bool has_axis = axis.size() == features_.size() && axis.size() > 1 &&
                          points_in_order(axis).size() == axis.size();
    axis.resize(has_axis && (model_ == nullptr || !model_->axis.empty()) ? axis.size() : 0);
    const Units units =
        axis.empty()
            ? Units()
            : collector_.units_of(table_.axis_heading + " " + (names.empty() ? "" : names[0]),
                                  table_.axis_heading + " " + table_.value_heading);
    if (model_ != nullptr && !model_->axis.empty()) {
      schema_ = *model_;
    } else if (model_ != nullptr) {
      schema_.feature_names = names.empty() ? model_->feature_names : names;
      schema_.columns = schema_.columns.empty() ? model_->columns : schema_.columns;
    } else if (schema_.source_columns.empty() && collector_.count() == 0) {
      begin_schema(names, axis, units);
    } else if (names != schema_.feature_names && (axis.empty() || schema_.axis.empty())) {
      fail("its columns differ from those of the file before it; give them the same names and "
           "order");
    }
    if (!axis.empty()) {
      onto_axis_.emplace(collector_, axis, units);
    }
  }

  void prepare_cells() {

    codes_.resize(schema_.columns.size() == features_.size() ? features_.size() : 0);
    for (std::size_t k = 0; k < features_.size(); ++k) {
      formats_.push_back(plan_.columns[features_[k]].format);
      const bool is_coded =
          k < codes_.size() && (!schema_.columns[k].categories.empty() ||
                                schema_.columns[k].offset != 0 || schema_.columns[k].gap_code != 0);
      is_plain_.push_back(formats_[k].decimal == '.' && !is_coded ? 1 : 0);
      if (k < codes_.size() && !schema_.columns[k].unit.empty()) {
        formats_[k].unit = schema_.columns[k].unit; // so that another unit is no number
      }
      for (Index code = 0; k < codes_.size() && code < std::ssize(schema_.columns[k].categories);
           ++code) {
        codes_[k].emplace(category_key(schema_.columns[k].categories[code]), code);
      }
    }
  }

  void begin_schema(const Labels& names, const Axis& axis, const Units& units) {
    schema_.feature_names = names;
    schema_.axis = axis;
    schema_.units.axis = units.axis;
    for (const ColumnPlan& column : plan_.columns) {
      const bool is_feature = column.role == Role::feature || column.role == Role::category;
      schema_.source_columns += is_feature ? 'f' : column.role == Role::target ? 't' : '-';
      const bool is_category = column.role == Role::category;
      if (is_feature && axis.empty()) { // the empty category makes it one, and matches no cell
        schema_.columns.push_back({Labels(is_category ? 1 : 0), is_category ? 0 : column.offset,
                                   column.format.decimal, column.format.grouped, column.format.unit,
                                   false, column.gap_code});
      }
    }
  }

  [[nodiscard]] std::string where(const Record& row) const {
    return concat(table_.row_word, " ", row.line);
  }

  [[nodiscard]] std::string text_in(const Record& row, Index j) const {
    std::string text = row[j].label(plan_.columns[j].format.decimal);
    if (!is_utf8(text)) {
      fail(where(row), " is not UTF-8 text; save the file with the encoding UTF-8");
    }
    return text;
  }

  double category_in(const Record& row, std::size_t k) {
    std::string text = text_in(row, features_[k]);
    if (text.size() > 1 && text.starts_with('\'') && text.ends_with('\'')) { // as Weka quotes
      text = text.substr(1, text.size() - 2);
    }
    // pandas makes gaps of these words, so they are one category with those on every route.
    if (means_no_label(text) || lower_case(text) == "none") {
      return NAN;
    }
    Labels& categories = schema_.columns[k].categories;
    const bool adds = model_ == nullptr || collector_.options.expected->adds_categories;
    const auto [code, is_new] =
        codes_[k].try_emplace(category_key(text), adds ? std::ssize(categories) : -1);
    categories.insert(categories.end(), is_new && adds ? 1 : 0, text);
    return static_cast<double>(code->second);
  }

  /// Most of the time of a large table goes here, so a plain number takes the shortest way.
  void read_values(const Record& row) {
    for (std::size_t k = 0; k < features_.size(); ++k) {
      const double plain = is_plain_[k] != 0 ? real_or_nan(row.cells[features_[k]].text) : NAN;
      values_[k] = std::abs(plain) <= greatest ? plain : value_in(row, k);
    }
  }

  [[gnu::noinline]] double value_in(const Record& row, std::size_t k) {
    Column* column = k < codes_.size() ? &schema_.columns[k] : nullptr;
    if (column != nullptr && !column->categories.empty()) {
      return category_in(row, k);
    }
    const GridCell& cell = row.cells[features_[k]];
    const double value = formats_[k](cell);
    if (!(std::abs(value) <= greatest) && !(std::isnan(value) && means_missing(cell.text))) {
      take_for_gap(row, k, column, value);
    }
    if (column == nullptr) {
      return value;
    }
    return value != 0 && value == column->gap_code ? NAN : value - column->offset;
  }

  /// Throws unless the cell is a word, in a column that may have those.
  void take_for_gap(const Record& row, std::size_t k, Column* column, double value) {
    const GridCell& cell = row.cells[features_[k]];
    const std::string text = "'" + cell.spelled().substr(0, 40) + "'";
    const bool may_be_gap =
        column != nullptr && !cell.is_numeral() &&
        (model_ != nullptr ? column->has_words : plan_.columns[features_[k]].words_are_gaps);
    if (!may_be_gap) {
      fail(where(row), " has ", text, " in ", table_.describe(features_[k]),
           !std::isnan(value)  ? ", which is infinite or too large"
           : cell.is_numeral() ? ", whose other numbers have another decimal mark"
                               : ", which is no number",
           "; mend it",
           model_ == nullptr ? Message(", or leave the column out with ", Hint{"drop"})
                             : Message());
    }
    column->has_words = true;
    ++words_.try_emplace(k, 0, text + " on " + where(row)).first->second.first;
  }

  [[nodiscard]] Origin origin_of(const Record& row) const {
    Origin origin{ids_.empty() ? "" : row[ids_[0]].spelled()};
    if (places_.size() == 2) {
      const auto at = [&](Index k) { return plan_.columns[places_[k]].format(row[places_[k]]); };
      origin.place = Place{at(0), at(1)};
      const auto named = [&](Index k) {
        return (table_.names.empty() || table_.names[places_[k]].empty()
                    ? ""
                    : table_.names[places_[k]] + "=") +
               row[places_[k]].spelled();
      };
      origin.name = ids_.empty() ? named(0) + ", " + named(1) : origin.name;
    }
    origin.name = origin.name.empty() && !ids_.empty() ? std::to_string(count_) : origin.name;
    origin.group = groups_.empty() ? plan_.group : row[groups_[0]].label();
    return origin;
  }

  /// Also has the sheet give the row its group.
  std::optional<std::string> label_of(const Record& row, Origin& origin) const {
    if (!targets_.empty()) {
      std::ignore = text_in(row, targets_[0]);
      return collector_.by_pattern(label_on(row, plan_, targets_));
    }
    if (sheet_ == nullptr) {
      return plan_.label;
    }
    const auto [label, group] = sheet_->label_and_group(ids_.empty() ? "" : row[ids_[0]].label(),
                                                        count_ - 1, collector_.may_lack_labels());
    origin.group = origin.group.empty() ? group : origin.group;
    return label;
  }

  /// False if the row is left out. A spectrum's gaps are bridged, and a table's stay for the model.
  bool settle_gaps(const Record& row, const Origin& origin) {
    const auto is_gap = [](double value) { return std::isnan(value); };
    const Index gaps = std::ranges::count_if(values_, is_gap);
    const bool is_blank =
        gaps == std::ssize(values_) || (onto_axis_ && 10 * gaps > 9 * std::ssize(values_));
    if (gaps == 0 || (collector_.keeps_gaps() && !is_blank)) {
      return true;
    }
    const bool is_frame = table_.row_word == "row"; // whose labels come apart, one for each row
    if (collector_.skips_incomplete() || (is_blank && model_ == nullptr && !is_frame)) {
      collector_.leave_out(origin.name.empty() ? where(row) : origin.name, "without a value");
      return false;
    }
    if (is_blank || (!onto_axis_ && codes_.empty())) {
      fail(where(row), " has no value in ",
           table_.describe(features_[std::ranges::find_if(values_, is_gap) - values_.begin()]),
           is_blank ? " or most others" : "", "; fill it in, or leave out such rows with ",
           Hint{"skip_incomplete"}, Remedies{{{"skip_incomplete"}}});
    }
    if (onto_axis_) { // it may fall short of the ends
      const auto first = std::ranges::find_if_not(values_, is_gap);
      bridge_gaps({first, std::find_if_not(values_.rbegin(), values_.rend(), is_gap).base()},
                  collector_);
    }
    return true;
  }

  void add(const Record& row) {
    ++count_;
    Origin origin = origin_of(row);
    const auto label = label_of(row, origin);
    if (label == "" && collector_.needs_labels()) {
      collector_.leave_out(origin.name.empty() ? where(row) : origin.name, Collector::no_label);
      return;
    }
    read_values(row);
    if (settle_gaps(row, origin)) {
      onto_axis_ ? onto_axis_->add(values_, label, origin) : collector_.add(values_, label, origin);
    }
  }

  Collector& collector_;
  Schema& schema_;
  const Grid& table_;
  const TablePlan& plan_;
  const LabelSheet* sheet_;
  const Schema* model_;
  Indices features_;
  Indices targets_;
  Indices ids_;
  Indices groups_;
  Indices places_;
  std::vector<NumberFormat> formats_;
  std::vector<char> is_plain_;
  std::vector<std::unordered_map<std::string, Index>> codes_;  // of each feature's categories
  std::map<std::size_t, std::pair<Index, std::string>> words_; // their count, and the first
  std::optional<OntoAxis> onto_axis_;
  std::vector<double> values_;
  Index count_ = 0;
};

} // namespace

void collect_table(Collector& collector, const Grid& table, const TablePlan& plan,
                   const LabelSheet* sheet) {
  TableReader(collector, table, plan, sheet).run();
}

} // namespace vicinal
