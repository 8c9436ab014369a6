// Tells a table's features from its labels, and from columns that are neither.
#include "base/fail.hpp"
#include "base/unicode.hpp"
#include "io/ingest/roles.hpp"
#include "io/ingest/spectra.hpp"
#include "io/ingest/table.hpp"
#include "numeric/matrix.hpp"
#include "tasks/inspect/verdicts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <regex>
#include <set>

namespace vicinal {
namespace {

Indices columns_where(Indices columns, const std::function<bool(Index)>& wanted) {
  std::erase_if(columns, std::not_fn(wanted));
  return columns;
}

std::string described(const TableHead& head, const Indices& columns) {
  Labels descriptions;
  std::ranges::transform(columns, std::back_inserter(descriptions),
                         [&](Index j) { return head.describe(j); });
  return listed(descriptions, 12);
}

/// Names match in any letter case, unless that leaves a choice.
class ColumnIndex {
public:
  explicit ColumnIndex(const TableHead& head) : head_(head) {
    for (Index j = 0; j < std::ssize(head.names); ++j) {
      columns_[key_of(head.names[j])].push_back(j);
    }
  }

  [[nodiscard]] std::optional<Index> named(const std::string& name) const {
    const auto entry = columns_.find(key_of(name));
    if (entry == columns_.end()) {
      return std::nullopt;
    }
    const Indices exact =
        columns_where(entry->second, [&](Index j) { return head_.names[j] == name; });
    if (entry->second.size() > 1 && exact.size() != 1) {
      fail("the columns ", described(head_, entry->second), " have the same name; rename one");
    }
    return exact.empty() ? entry->second.front() : exact.front();
  }

  /// By name, or else by number from 1.
  [[nodiscard]] Index chosen(const std::string& name, const char* option) const {
    const auto column = named(name);
    const double number = parse_number(name).value_or(0);
    if (!column && number >= 1 && number <= static_cast<double>(head_.width()) &&
        number == std::floor(number)) {
      return static_cast<Index>(number) - 1;
    }
    if (!column) {
      fail(Hint{option, name}, ": there is no such column or file; the columns are ",
           described(head_, all_indices(head_.width())));
    }
    return *column;
  }

private:
  static std::string key_of(std::string_view name) {
    return lower_case(comparable(std::string(trimmed(name))));
  }

  const TableHead& head_;
  std::map<std::string, Indices> columns_;
};

/// Words or whole numbers, that repeat.
bool could_be_labels(const TableHead& head, Index column) {
  const Labels cells = head.values(column);
  const auto whole = [&](const std::string& cell) {
    const auto number = parse_number(cell, head.decimal);
    return number ? std::fmod(*number, 1) == 0 : !head.numeric[column] || !looks_like_number(cell);
  };
  return std::ranges::all_of(cells, whole) &&
         std::set(cells.begin(), cells.end()).size() < cells.size();
}

/// Numbers that could not be read are not.
bool is_unique_text(const TableHead& head, Index column) {
  const Labels cells = head.numeric[column] ? Labels() : head.values(column);
  static const std::regex amount(R"(\W{0,3}[\d.,]+ ?(%|[^\d]{1,4}))");
  return cells.size() == head.rows.size() &&
         std::set(cells.begin(), cells.end()).size() == cells.size() &&
         !std::regex_match(cells.front().substr(0, 40), amount);
}

/// In the order of their places, if their names are an axis that was sorted as text.
Indices along_axis(const TableHead& head, const Indices& columns) {
  const Labels names = head.names.empty() ? Labels() : take(head.names, columns);
  if (names.empty() || !std::ranges::is_sorted(names) || !axis_in(names).empty() ||
      !std::ranges::all_of(names,
                           [](const std::string& name) { return place_in(name).has_value(); })) {
    return columns;
  }
  std::map<double, Index> by_place;
  for (const Index j : columns) {
    by_place.emplace(*place_in(head.names[j]), j);
  }
  const auto in_order = std::views::values(by_place);
  const Indices sorted(in_order.begin(), in_order.end());
  return sorted.size() == columns.size() && !axis_in(take(head.names, sorted)).empty() ? sorted
                                                                                       : columns;
}

/// By its name, or because it counts the rows.
bool is_identifier(const TableHead& head, Index column) {
  if (!head.names.empty() && names_identifier(head.names[column])) {
    return true;
  }
  const Labels cells = column == 0 ? head.values(column) : Labels();
  const auto skips = [](const std::string& a, const std::string& b) {
    return parse_number(a).value_or(NAN) + 1 != parse_number(b);
  };
  return cells.size() >= 10 && std::ranges::adjacent_find(cells, skips) == cells.end();
}

/// Where labels are `optional`, whole numbers are measurements unless their name is a verdict.
std::optional<Index> guess_label(const TableHead& head, const Indices& columns, bool must_be_sure,
                                 bool optional) {
  const auto with_name = [&](bool (*test)(const std::string&)) {
    return columns_where(columns,
                         [&](Index j) { return !head.names.empty() && test(head.names[j]); });
  };
  const Indices texts =
      columns_where(columns, [&](Index j) { return !head.numeric[j] && !is_identifier(head, j); });
  Indices found = with_name(names_label_column);
  if (found.empty()) {
    found = columns_where(texts,
                          [&](Index j) { return texts.size() == 1 || could_be_labels(head, j); });
  }
  if (found.empty()) {
    found =
        columns_where(with_name(names_labels), [&](Index j) { return could_be_labels(head, j); });
  }
  if (found.empty() && optional) {
    const auto is_verdict = [](const std::string& name) {
      return says_good(std::regex_replace(name, std::regex("^is_?"), ""), true).has_value();
    };
    found = columns_where(with_name(is_verdict), [&](Index j) { return could_be_labels(head, j); });
  } else if (found.empty()) {
    // Counts at a wavelength are whole numbers too.
    const bool has_axis = is_scale({head.names, 0}) && std::ranges::count(head.names, "0") == 0;
    found = columns_where(columns, [&](Index j) {
      return !(has_axis && parse_number(head.names[j])) && could_be_labels(head, j);
    });
  }
  if (found.size() > 1 && must_be_sure) {
    fail("cannot tell which column holds the labels: it could be ", described(head, found),
         "; give its name or number with ", Hint{"labels"}, ", or give ", Hint{"labels", "none"});
  }
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

/// The columns of numbers that lie beside those of a spectrum, if there is one.
Indices beside_spectra(const TableHead& head, const Indices& columns) {
  const auto is_place = [&](Index j) { return !head.names.empty() && place_in(head.names[j]); };
  const Indices others = columns_where(
      columns, [&](Index j) { return !is_place(j) && head.numeric[j] && !is_identifier(head, j); });
  return axis_in(take(head.names, columns_where(columns, is_place))).empty() ? Indices() : others;
}

/// A number to learn has a usual name, or is the only one beside a spectrum.
std::optional<Index> guess_quantity(const TableHead& head, const Indices& columns,
                                    const Indices& features) {
  const auto called = [&](const auto& test) {
    return columns_where(
        columns, [&](Index j) { return !head.names.empty() && test(lower_case(head.names[j])); });
  };
  const bool has_x = !called([](const std::string& name) { return name == "x"; }).empty();
  Indices found = called([&](const std::string& name) {
    return name == "value" || (names_labels(name) && !(has_x && name == "y"));
  });
  if (found.empty()) {
    Indices all = features;
    all.insert(all.end(), columns.begin(), columns.end());
    found = beside_spectra(head, all);
  }
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

/// Another quantity would give the answer away, and new samples would not have it.
void refuse_other_quantities(const TableHead& head, const Indices& features) {
  if (const Indices others = beside_spectra(head, features); !others.empty()) {
    fail("beside the spectra lie ", described(head, others), "; name the one to learn with ",
         Hint{"labels"}, " and leave the others out with ", Hint{"drop"},
         ", or learn from them too with ", Hint{"layout", "rows"});
  }
}

void refuse_non_features(const TableHead& head, const Indices& features, bool count_is_right) {
  const Indices odd = columns_where(features, [&](Index j) {
    return !head.numeric[j] || (!count_is_right && is_identifier(head, j));
  });
  if (odd.empty()) {
    return;
  }
  Message hints;
  for (const Index j : std::span(odd).first(std::min<std::size_t>(odd.size(), 12))) {
    const bool plain = !head.names.empty() && !head.names[j].empty() &&
                       std::ranges::all_of(head.names[j], [](unsigned char c) {
                         return std::isalnum(c) != 0 || c == '_';
                       });
    hints = Message(hints, " ", Hint{"drop", plain ? head.names[j] : std::to_string(j + 1)});
  }
  const Labels first = head.values(odd.front());
  fail("text and identifiers are not features: ", described(head, odd),
       first.empty() ? "" : ", as in '" + first.front().substr(0, 40) + "'",
       "; leave them out with", hints);
}

/// Spectra with a line for each point, or with their places on a map beside them.
void refuse_other_layouts(const TableHead& head, const Indices& features,
                          std::optional<Index> guessed_label) {
  static const std::regex axis(R"(\W*(wave(number|length)?|raman.?shift)(\W.*)?)",
                               std::regex::icase);
  static const std::regex value(
      R"(\W*(intensity|absorbance|transmittance|reflectance|counts)(\W.*)?)", std::regex::icase);
  const auto called = [&](const auto& test) {
    return columns_where(features, [&](Index j) {
      return !head.names.empty() && head.names[j].size() < 40 && test(head.names[j]);
    });
  };
  const auto matching = [&](const std::regex& pattern) {
    return called([&](const std::string& name) { return std::regex_match(name, pattern); });
  };
  Indices places = matching(axis);
  // A few measurements in the order of their wavelength may be a table of samples.
  const bool is_long_form = features.size() <= 5 && !matching(value).empty();
  const bool has_labels = std::ranges::any_of(head.names, names_label_column);
  if (head.names.empty() && guessed_label) {
    places.push_back(*guessed_label);
  }
  if (const Labels cells = places.empty() ? Labels() : head.values(places.front());
      cells.size() >= 24 && (is_long_form || !has_labels) &&
      !axis_in({cells.begin(), cells.begin() + (is_long_form ? 12 : 24)}).empty()) {
    fail("this table has a line for each point of a spectrum, along ",
         head.describe(places.front()),
         "; save it with a row for each spectrum, or with that axis first and then only a column "
         "for "
         "each, or give ",
         Hint{"layout", "rows"}, " if each line is a sample");
  }
  const Indices on_map = called(
      [](const std::string& name) { return lower_case(name) == "x" || lower_case(name) == "y"; });
  const Indices points = called([](const std::string& name) { return place_in(name).has_value(); });
  if (on_map.size() == 2 && points.size() + 2 == features.size() &&
      !axis_in(take(head.names, points)).empty()) {
    fail("x and y look like places on a map, and no part of a spectrum; leave them out with ",
         Hint{"drop", "x"}, " ", Hint{"drop", "y"}, ", or keep them with ", Hint{"layout", "rows"});
  }
}

/// Among those that are left, by the places or the names that the model has, if any.
Indices model_columns(const TableHead& head, const ColumnIndex& index, const Indices& left,
                      const Schema& schema) {
  if (!schema.axis.empty()) {
    Indices places = along_axis(
        head, columns_where(left, [&](Index j) { return place_in(head.names[j]).has_value(); }));
    if (!axis_in(take(head.names, places)).empty()) {
      return places;
    }
  }
  Indices columns;
  for (const std::string& name : schema.feature_names) {
    const auto column = index.named(name);
    if (!column) {
      fail("the model needs the column '", name, "'; the columns are ",
           described(head, all_indices(head.width())));
    }
    columns.push_back(*column);
  }
  return columns;
}

Indices blank_columns(const TableHead& head) {
  return columns_where(all_indices(head.width()), [&](Index j) {
    const bool nameless =
        head.names.empty() ? j + 1 == head.width() && head.rows.size() > 1 : head.names[j].empty();
    return nameless && std::ranges::all_of(head.rows, [&](const Record& row) {
             return j >= std::ssize(row.cells) || row.cells[j].empty();
           });
  });
}

} // namespace

TableColumns assign_columns(const TableHead& head, const ReadOptions& options,
                            const TableSource& source, const Indices& set_aside,
                            bool labels_elsewhere) {
  const ColumnIndex index(head);
  TableColumns columns;
  columns.blank = blank_columns(head);
  std::set<Index> taken(columns.blank.begin(), columns.blank.end());
  taken.insert(set_aside.begin(), set_aside.end());
  const auto left = [&] {
    return columns_where(all_indices(head.width()), [&](Index j) { return !taken.contains(j); });
  };
  for (const std::string& name : options.drop) {
    taken.insert(index.chosen(name, "drop"));
  }
  if (std::error_code absent;
      !options.groups.empty() && !fs::is_regular_file(options.groups, absent)) {
    taken.insert(*(columns.group = index.chosen(options.groups, "groups")));
  }
  taken.insert(source.remarks.begin(), source.remarks.end());
  const auto with_role = [&](const char* role) {
    return columns_where(left(), [&](Index j) { return head.roles[j] == role; });
  };
  for (const char* role : {"meta", "ignore"}) {
    std::ranges::copy(with_role(role), std::inserter(taken, taken.end()));
  }
  const Indices classes = with_role("class");
  const auto declared = classes.size() == 1 ? std::optional(classes[0]) : source.label;
  const bool wants_label = !labels_elsewhere && options.labels != "none";
  if (wants_label && !options.labels.empty()) {
    taken.insert(*(columns.label = index.chosen(options.labels, "labels")));
  }

  if (options.expected && !head.names.empty()) {
    columns.features = model_columns(head, index, left(), options.expected->schema);
    taken.insert(columns.features.begin(), columns.features.end());
  }
  const bool by_name = !columns.features.empty();
  const auto count_is_right = [&] { return suits_model(options, std::ssize(left())); };
  const auto has_label_name = [&](Index j) {
    return !head.names.empty() && names_label_column(head.names[j]);
  };
  if (wants_label && !columns.label &&
      (by_name || !count_is_right() || std::ranges::any_of(left(), has_label_name))) {
    columns.label = declared && !taken.contains(*declared) &&
                            (classes.size() == 1 || std::ranges::none_of(left(), has_label_name))
                        ? declared
                    : wants_numbers(options)
                        ? guess_quantity(head, left(), columns.features)
                        : guess_label(head, left(), !by_name, inspects(options));
    taken.insert(columns.label.value_or(-1));
  }
  if (const Indices names = columns_where(left(), [&](Index j) { return is_unique_text(head, j); });
      !names.empty()) {
    taken.insert(*(columns.name = names.front()));
  }
  if (!by_name) {
    columns.features = along_axis(head, left());
    if (options.layout.empty() && !count_is_right()) {
      refuse_other_quantities(head, wants_numbers(options) ? columns.features : Indices());
      refuse_other_layouts(head, columns.features,
                           options.labels.empty() ? columns.label : std::nullopt);
    }
    refuse_non_features(head, columns.features, count_is_right());
  }
  for (const Index j : head.names.empty() ? Indices() : columns.features) {
    std::ignore = index.named(head.names[j]); // refuses a name that is used twice
  }
  return columns;
}

} // namespace vicinal
