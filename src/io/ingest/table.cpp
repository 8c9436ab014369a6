// Turns the rows of a table into samples.
#include "io/ingest/table.hpp"

#include "base/fail.hpp"
#include "io/ingest/readers.hpp"
#include "io/ingest/roles.hpp"
#include "io/ingest/spectra.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace vicinal {
namespace {

/// The label of a row and its number from 0; "" if it is missing.
using LabelOf = std::function<std::optional<std::string>(const Record&, Index)>;

bool names_a_summary(const std::string& label) {
  static const std::set<std::string> usual{"total", "totals", "grand total",
                                           "sum",   "mean",   "average"};
  return label.size() < 12 && usual.contains(lower_case(label));
}

class TableRows {
public:
  TableRows(const TableHead& head, const TableColumns& columns, LabelOf label_of,
            Collector& collector, const Axis& axis, const Units& units, Indices naming,
            Indices places)
      : head_(head), columns_(columns), label_of_(std::move(label_of)), collector_(collector),
        naming_(std::move(naming)), places_(std::move(places)), values_(columns.features.size()) {
    if (!axis.empty()) {
      onto_axis_.emplace(collector, axis, units);
    }
  }

  void add(Record& row) {
    ++count_;
    check_width(row);
    std::ranges::transform(columns_.features, values_.begin(),
                           [&](Index j) { return value(row, j); });
    std::optional<Index> gap = collector_.options.missing ? std::nullopt : first_gap();
    const auto label = label_of_(row, count_ - 1);
    if (label == "" && collector_.needs_labels()) {
      gap = gap.value_or(columns_.label.value_or(-1));
    }

    if (label && names_a_summary(*label)) {
      summary_lines_.push_back(row.line);
    }

    if (!gap) {
      const Origin origin{name_of(row), place_of(row)};
      if (columns_.group) {
        collector_.data.groups.push_back(label_in(row, *columns_.group, head_.decimal));
      }
      onto_axis_ ? onto_axis_->add(values_, label, origin) : collector_.add(values_, label, origin);
    } else if (!collector_.options.skip_incomplete) {
      fail("row ", count_, " (line ", row.line, ") has no ",
           *gap < 0 ? "label" : "value in " + head_.describe(*gap),
           *gap == columns_.label.value_or(-1) && !wants_numbers(collector_.options)
               ? Message(" (a class called NA needs quotes), which ", Hint{"unlabelled"},
                         " would infer")
               : Message(),
           "; fill it in, or leave out such rows with ", Hint{"skip_incomplete"});
    } else {
      collector_.plan.skip("row", concat("line ", row.line), Message("without a value or a label"));
    }
  }

  /// Returns the number of rows.
  [[nodiscard]] Index finish() const {
    if (!summary_lines_.empty() && summary_lines_.size() <= 2) { // more are a class
      collector_.note(
          Note::Type::warning, "line ", summary_lines_.front(),
          " is labelled as a total or a mean, but is read as a sample; delete it if it is none");
    }
    return count_;
  }

private:
  /// Empty where its number will do.
  [[nodiscard]] std::string name_of(const Record& row) const {
    Labels parts;
    for (const Index j : naming_) {
      parts.push_back(naming_.size() > 1 && !head_.names[j].empty()
                          ? head_.names[j] + "=" + row.cells[j]
                          : row.cells[j]);
    }
    const bool needs_one = !naming_.empty() || collector_.options.skip_incomplete;
    const std::string name = listed(parts);
    return name.empty() && needs_one ? std::to_string(count_) : name;
  }

  [[nodiscard]] std::optional<Place> place_of(const Record& row) const {
    const auto at = [&](Index k) {
      return parse_number(row.cells[places_[k]], head_.decimal).value_or(NAN);
    };
    return places_.empty() ? std::nullopt : std::optional(Place{at(0), at(1)});
  }

  /// Its column. A spectrum may fall short of the ends of its axis.
  [[nodiscard]] std::optional<Index> first_gap() const {
    const auto is_gap = [](double value) { return std::isnan(value); };
    auto first = values_.begin();
    auto end = values_.end();
    if (onto_axis_ && !collector_.options.skip_incomplete &&
        10 * std::ranges::count_if(values_, is_gap) < 9 * std::ssize(values_)) {
      first = std::find_if_not(first, end, is_gap);
      end = std::find_if_not(values_.rbegin(), values_.rend(), is_gap).base();
    }
    const auto gap = std::find_if(first, end, is_gap);
    return gap == end ? std::nullopt : std::optional(columns_.features[gap - values_.begin()]);
  }

  void check_width(Record& row) const {
    std::vector<std::string>& cells = row.cells;
    const Index written = std::ssize(cells);
    const bool lacks_only_a_blank =
        written + 1 == head_.width() && std::ranges::count(columns_.blank, written) > 0;
    if ((written < head_.width() && !lacks_only_a_blank) ||
        !std::all_of(cells.begin() + std::min(written, head_.width()), cells.end(),
                     std::mem_fn(&std::string::empty))) {
      fail("line ", row.line, " has ", written, " cells, but the other rows have ", head_.width(),
           "; mend or delete it");
    }
    cells.resize(head_.width());
    for (const Index j : columns_.blank) {
      if (!cells[j].empty()) {
        fail("line ", row.line, " has a value in ", head_.describe(j),
             ", which is empty above it; mend or delete it");
      }
    }
  }

  [[nodiscard]] double value(const Record& row, Index column) const {
    const std::string& cell = row.cells[column];
    const auto number = parse_number(cell, head_.decimal);
    if (!number && !means_missing(cell)) {
      fail("line ", row.line, " has '", cell.substr(0, 40), "' in ", head_.describe(column),
           ", which is not a plain number",
           head_.decimal == ',' ? " with a decimal comma, as others in this file are" : "",
           "; mend it, or leave the column out with ", Hint{"drop"});
    }
    return number.value_or(NAN);
  }

  const TableHead& head_;
  const TableColumns& columns_;
  LabelOf label_of_;
  Collector& collector_;
  Indices naming_; // the columns that name each row
  Indices places_;
  std::optional<OntoAxis> onto_axis_;
  std::vector<double> values_;
  std::vector<Index> summary_lines_;
  Index count_ = 0;
};

/// The one that is no feature, and names the rows.
std::optional<Index> id_column(const TableHead& head, const TableColumns& columns,
                               const ReadOptions& options) {
  for (Index j = 0; j < std::ssize(head.names); ++j) {
    if (!head.names[j].empty() && names_identifier(head.names[j]) && j != columns.label &&
        (options.expected || j != columns.group) && std::ranges::count(columns.features, j) == 0) {
      return j;
    }
  }
  return columns.name;
}

/// The two that give x and y on a map, if they are no features.
Indices place_columns(const TableHead& head, const TableColumns& columns) {
  Indices places = all_indices(std::ssize(head.names));
  std::erase_if(places, [&](Index j) {
    const std::string name = lower_case(head.names[j]);
    return !(name == "x" || name == "y" || (name.empty() && j < 2)) || !head.numeric[j] ||
           std::ranges::count(columns.features, j) > 0;
  });
  std::ranges::stable_sort(places, {}, [&](Index j) { return lower_case(head.names[j]); });
  return places.size() == 2 ? places : Indices();
}

void plan_columns(Plan& plan, const TableHead& head, const TableColumns& columns,
                  const Indices& naming, const std::string& kind) {
  std::vector<Role> roles(head.width(), Role::skipped);
  for (const Index j : naming) {
    roles[j] = naming.size() > 1 ? Role::place : Role::name;
  }
  for (const Index j : columns.features) {
    roles[j] = Role::feature;
  }
  for (const auto& [column, role] :
       {std::pair(columns.group, Role::group), {columns.label, Role::label}}) {
    if (column) {
      roles[*column] = role;
    }
  }
  for (Index j = 0; j < head.width(); ++j) {
    const std::string name =
        head.names.empty() || head.names[j].empty() ? std::to_string(j + 1) : head.names[j];
    if (roles[j] != Role::skipped) {
      plan.assign(roles[j], kind, name);
    } else if (std::ranges::count(columns.blank, j) > 0) {
      plan.skip(kind, name, Message("without values"), false);
    } else {
      plan.skip(kind, name, Message("left out by ", Hint{"drop"}, " or by the model"), false);
    }
  }
  plan.heed({"layout", "drop", "header"});
}

/// Settles the data's names and axis, and returns the table's own axis.
Axis adopt_columns(Collector& collector, const Labels& names, const Units& units) {
  Schema& schema = collector.data.schema;
  const auto& model = collector.options.expected;
  Axis own = model && model->schema.axis.empty() ? Axis() : axis_in(names);
  if (model && !model->schema.axis.empty()) {
    schema = model->schema;
  } else if (collector.count() == 0 || model) {
    schema.feature_names = names;
    schema.axis = own;
    schema.units.axis = own.empty() ? "" : units.axis;
  } else if (names != schema.feature_names && (own.empty() || schema.axis.empty())) {
    fail("its columns differ from those of the file before it; give them the same names and order");
  }
  return own;
}

void note_labels(Collector& collector, const std::string& column, bool in_a_file,
                 const std::string& joined) {
  if (!column.empty() && collector.options.labels.empty() && !collector.options.expected) {
    collector.note(Note::Type::decision, "labels: ", column, "; ", Hint{"labels"},
                   " picks another");
  } else if (!column.empty() || in_a_file) {
    collector.note(Note::Type::detail,
                   "labels: ", column.empty() ? collector.options.labels : column, joined);
  } else {
    collector.note(Note::Type::no_labels, "no labels found: name a column or a file with ",
                   Hint{"labels"});
  }
}

/// Where a row's label is: in its name, in a column, or in another file by its id or its number.
class RowLabels {
public:
  RowLabels(Collector& collector, const TableHead& head, const std::optional<LabelTable>& file)
      : join(file ? find_join(head, *file) : std::nullopt), collector_(collector), head_(head),
        has_file_(file.has_value()),
        in_order_(file && !join ? file->in_order(collector) : Labels()) {}

  /// Of a row and its number from 0; "" if it is missing.
  std::optional<std::string> operator()(const Record& row, Index number) {
    if (by_pattern) {
      SampleFiles one{{row.cells[*by_pattern]}};
      label_as_told(collector_, one, {});
      return one.front().label;
    }
    if (column && wants_numbers(collector_.options) &&
        parse_number(row.cells[*column], head_.decimal)) {
      return number_label(*parse_number(row.cells[*column], head_.decimal));
    }
    if (column) {
      return head_.numeric[*column] && means_missing(row.cells[*column])
                 ? ""
                 : label_in(row, *column, head_.decimal);
    }
    if (join) {
      return join->second.label_of(row.cells[join->first], collector_);
    }
    return number < std::ssize(in_order_) ? std::optional(in_order_[number]) : std::nullopt;
  }

  void finish(Index rows, std::size_t features) const {
    if (join) {
      join->second.finish(collector_);
    } else if (has_file_ && rows != std::ssize(in_order_)) {
      fail("there are ", rows, " rows, but ", in_order_.size(), " labels in ",
           collector_.options.labels,
           in_order_.size() == features || in_order_.size() + 1 == features
               ? Message("; for a sample in each column, give ", Hint{"layout", "columns"})
               : Message());
    }
  }

  std::optional<std::pair<Index, LabelJoin>> join;
  std::optional<Index> column;
  std::optional<Index> by_pattern;

private:
  Collector& collector_;
  const TableHead& head_;
  bool has_file_;
  Labels in_order_;
};

} // namespace

void read_table(Collector& collector, TableSource given, const std::optional<LabelTable>& labels) {
  const ReadOptions& options = collector.options;
  const bool in_columns = options.layout == "columns" ||
                          (options.layout.empty() && has_axis_down_its_side(given, options));
  const TableSource source = in_columns ? transposed(given, collector.plan) : given;
  TableHead head(source, collector);
  RowLabels label_of(collector, head, labels);
  const bool is_named = in_columns && !head.names.empty() && head.names.front() == "sample";
  Indices set_aside;
  if (label_of.join) {
    set_aside.push_back(label_of.join->first);
  }
  if (is_named) {
    set_aside.push_back(0);
  }
  TableColumns columns = assign_columns(head, options, source, set_aside, labels.has_value());
  const Labels names = head.names.empty() ? Labels() : take(head.names, columns.features);
  const std::string heading = source.axis_heading + " " + (names.empty() ? "" : names.front());
  const Units units = units_of(heading, source.axis_heading, options);
  const Axis axis = adopt_columns(collector, names, units);
  const bool is_library = is_named && !axis.empty();
  if (is_library && !columns.label && !options.expected && options.labels.empty()) {
    columns.label = 0; // a substance in each column
  }
  label_of.column = columns.label;
  if (!options.label_pattern.empty()) {
    label_of.by_pattern = is_named ? 0 : columns.name ? columns.name : columns.label;
  }
  collector.note(Note::Type::detail, source.description,
                 head.decimal == ',' ? ", and decimal commas" : "");
  note_labels(collector, columns.label ? head.describe(*columns.label) : "", labels.has_value(),
              label_of.join ? ", joined on " + head.describe(label_of.join->first) : "");
  collector.expect(source.rows, axis.empty() ? std::ssize(columns.features)
                                             : std::ssize(collector.data.schema.axis));

  const Indices places = options.expected ? place_columns(head, columns) : Indices();
  const auto id = id_column(head, columns, options);
  const Indices naming = is_library ? Indices{0} : id ? Indices{*id} : places;
  collector.data.has_private_names |= !is_library && !naming.empty();
  plan_columns(collector.plan, head, columns, naming.empty() ? set_aside : naming,
               in_columns ? "row" : "column");

  TableRows rows(head, columns, std::ref(label_of), collector, axis, units, naming, places);
  for (Record& row : head.rows) {
    rows.add(row);
  }
  while (auto row = source.next()) {
    rows.add(*row);
  }
  label_of.finish(rows.finish(), columns.features.size());
}

} // namespace vicinal
