// Whether a table's samples lie in rows or in columns, or have a line for each point.
#include "base/fail.hpp"
#include "io/formats/header.hpp"
#include "io/formats/names.hpp"
#include "io/plan/study.hpp"
#include "numeric/axis.hpp"
#include "numeric/order.hpp"

namespace vicinal {
namespace {

Axis numbers_of(const Profile& column) {
  Axis places = column.numbers;
  std::erase_if(places, [](double place) { return std::isnan(place); });
  return places;
}

bool holds_axis(const Profile& column, std::size_t fewest = 24) {
  const Axis places = numbers_of(column);
  const Axis ordered = take(places, points_in_order(places));
  return ordered.size() >= fewest && 10 * ordered.size() > 9 * places.size() && is_axis(ordered);
}

/// What stands above a column's numbers.
Labels headings_of(const Study& data, Index column) {
  Labels all{data.heading(column)};
  for (const Record& row : data.found.above) {
    if (const Labels names = names_on(row, data.table.width);
        std::ssize(names) == data.table.width) {
      all.push_back(names[column]);
    }
  }
  for (std::size_t i = 0;
       i < data[column].cells.size() && data[column].cells[i].is_word() && i < 50; ++i) {
    all.emplace_back(data[column].cells[i].text);
  }
  return all;
}

bool is_named_axis(const Study& data, Index column) {
  return std::ranges::any_of(headings_of(data, column), [](const std::string& name) {
    return names_axis(name) && lower_case(name) != "x";
  });
}

/// The first column, or the second past a column that numbers the rows.
Index first_of_own(const Study& data) {
  return data.table.width > 2 && data.heading(0).empty() && data[0].counts_rows() &&
                 data[0].numbers[0] <= 1 && (holds_axis(data[1]) || !data[1].is_numeric())
             ? 1
             : 0;
}

/// Spectra are smooth and like their neighbours. The sensors of a log are seldom both.
bool columns_are_spectra(const Study& data, Index axis) {
  constexpr float smooth = 0.35F;
  constexpr float alike = 0.7F;
  const Indices others =
      data.where([&](Index j) { return j > axis && j <= axis + 20 && data[j].is_numeric(); });
  Index votes = 0;
  Row before;
  for (const Index j : others) {
    Row own = RowD::Map(data[j].numbers.data(), std::ssize(data[j].numbers)).cast<float>();
    own = own.array().isFinite().select(own, quantile(own.array().isFinite().select(own, 0), 0.5F));
    own = (own.array() - own.mean()).matrix().stableNormalized();
    votes +=
        before.size() == own.size() && jaggedness(own) < smooth && own.dot(before) > alike ? 1 : 0;
    before = own;
  }
  return 2 * votes >= std::ssize(others) && votes > 0;
}

/// The sheet has the columns' names for its ids, or a row for each column and not for each row.
bool sheet_suits_columns(const Study& data, const Study& sheet) {
  const std::set<std::string> names(data.table.names.begin(), data.table.names.end());
  const auto names_columns = [&](Index j) {
    const Labels ids = sheet[j].labels();
    return !sheet[j].is_numeric() && sheet[j].is_unique() &&
           2 * std::ranges::count_if(ids, [&](const auto& id) { return names.contains(id); }) >
               std::max<Index>(data.table.width, 2);
  };
  const Index spare = data.table.width - sheet.table.rows;
  const bool has_side = holds_axis(data[0]) || !data[0].is_numeric();
  return !sheet.where(names_columns).empty() ||
         (std::abs(sheet.table.rows - data.table.rows) > 1 && data.table.rows >= shortest_signal &&
          (spare == 0 || (spare == 1 && has_side)) && !is_scale(Record::of(data.table.names, 0)) &&
          (!has_side || !data.is_identifier(0)));
}

bool lies_in_columns(const Planner& planner, const Study& data, const Study* sheet) {
  const auto& model = planner.options.expected;
  const Index axis = first_of_own(data);
  const std::string wanted = sheet == nullptr ? planner.wanted() : "";
  if (!wanted.empty()) {
    const auto is_wanted = std::bind_front(&Planner::wants, &planner);
    if (planner.wanted_parts().size() > 1 && !data.find(wanted) &&
        std::ranges::any_of(planner.wanted_parts(),
                            [&](const std::string& part) { return data.find(part).has_value(); })) {
      return false;
    }
    return data.find(wanted).value_or(axis) == axis && !column_number(wanted, data.table.width) &&
           (data.find(wanted) ? holds_axis(data[axis]) && data.found.above.size() > 1 &&
                                    data[axis].type == ColumnType::number &&
                                    is_named_axis(data, axis) && !names_axis(wanted)
                              : std::ranges::any_of(headings_of(data, axis), is_wanted) ||
                                    std::ranges::any_of(data[axis].labels(), is_wanted));
  }
  const bool has_labels =
      !data.where([&](Index j) { return j > axis && names_label_column(data.heading(j)); }).empty();
  if (has_labels || (model && !model->schema.feature_names.empty() && model->schema.axis.empty() &&
                     data.named(model->schema.feature_names[0]))) {
    return false;
  }
  if (sheet != nullptr && sheet_suits_columns(data, *sheet)) {
    return true;
  }
  if (data.table.width < 2 || !holds_axis(data[axis], is_named_axis(data, axis) ? 12 : 24)) {
    return false;
  }
  if (is_named_axis(data, axis) ||
      std::ranges::any_of(headings_of(data, axis), names_label_column)) {
    return true;
  }
  if (is_scale(Record::of(data.table.names, 0)) && data.is_identifier(axis)) {
    return false;
  }
  if (model) {
    return !model->schema.axis.empty()
               ? data.table.width < model->features && !is_scale(Record::of(data.table.names, 0))
               : data.table.rows == model->features && data.table.width < model->features;
  }
  if ((data.is_identifier(axis) && numbers_of(data[axis])[0] <= 1) ||
      !columns_are_spectra(data, axis)) {
    return false;
  }
  if (constexpr Index many = 10; data.table.width <= many) {
    fail("each column could be a signal along ", data.table.describe(axis),
         ", or each row a sample; say which with ", Hint{"layout"},
         Remedies{{{"layout", "rows"}, {"layout", "columns"}}});
  }
  return true;
}

/// Instruments write an axis beside each spectrum, or the dark and the lamp beside the sample.
Indices columns_without_samples(const Study& data, Index axis) {
  const Labels headings = headings_of(data, std::max<Index>(axis, 0));
  Indices skipped;
  for (Index j = 0; j < data.table.width; ++j) {
    const bool is_copy =
        axis >= 0 && holds_axis(data[axis]) && numbers_of(data[j]) == numbers_of(data[axis]);
    if (j != axis && (j < axis || is_copy || !data[j].is_numeric())) {
      skipped.push_back(j + 1);
    } else if (j != axis && names_axis(data.heading(j)) && data.heading(j) == headings[0]) {
      fail("column ", j + 1,
           " is another axis; keep one axis and a column for each spectrum, or "
           "save each spectrum as a file");
    }
  }
  if (data.named("dark") && data.named("reference")) {
    fail("the dark and the reference are no samples; give the number of the spectrum's column as ",
         Hint{"variable"}, Remedies{{{"variable", concat(data.table.width)}}});
  }
  return skipped;
}

/// All the full lines above the numbers now describe the samples.
void turn(Study& data) {
  const Index side = first_of_own(data);
  const bool has_axis = holds_axis(data[side], 12);
  const Index axis = has_axis || !data[side].is_numeric() ? side : -1;
  TablePlan& plan = data.plan;
  Outline& outline = plan.outline;
  plan.layout = "columns";
  plan.axis = axis + 1;
  plan.skipped_columns = columns_without_samples(data, axis);
  const Index samples = outline.width - std::ssize(plan.skipped_columns) - (axis >= 0 ? 1 : 0);
  const Index top = data.found.above.empty() ? 0 : data.found.above.back().line;
  std::erase_if(outline.skipped, [&](const SkippedLines& lines) { return lines.first <= top; });
  outline.header.clear();
  std::vector<SkippedLines> titles;
  for (const Record& row : data.found.above) {
    const bool is_full =
        std::ssize(names_on(row, outline.width)) == outline.width &&
        row.filled() >= std::max<Index>(samples, 2) - (samples > 4 ? samples / 4 : 0);
    is_full ? outline.header.push_back(row.line)
            : titles.push_back(SkippedLines::of(row, "of text above the data"));
  }
  outline.skipped.insert(outline.skipped.begin(), titles.begin(), titles.end());
  for (const Record& row : data.table.first_rows(has_axis ? 50 : 0, 100'000)) {
    if (row[axis].is_numeral()) {
      break;
    }
    outline.header.push_back(row.line);
  }
}

/// The axis and the values of a table with a line for each point of several spectra.
std::optional<std::pair<Index, Index>> long_form(const Planner& planner, const Study& data) {
  constexpr Index most_columns = 16;
  const bool has_names = !data.table.names.empty();
  if (data.table.width < 3 || data.table.width > (has_names ? most_columns : 4)) {
    return {};
  }
  const Indices axes = data.where([&](Index j) {
    Axis places = numbers_of(data[j]);
    std::ranges::sort(places);
    places.erase(std::unique(places.begin(), places.end()), places.end());
    return (has_names ? is_named_axis(data, j) : j + 2 == data.table.width) &&
           data[j].is_numeric() && std::ssize(places) >= shortest_signal &&
           2 * places.size() <= data[j].numbers.size() && is_axis(places);
  });
  Indices values = data.where(
      [&](Index j) { return std::regex_search(data.heading(j).substr(0, 40), value_names()); });
  if (values.empty()) {
    values = data.where([&](Index j) {
      return !axes.empty() && j > axes[0] && data[j].type == ColumnType::number &&
             data[j].numbers[0] != data[j].numbers[1];
    });
  }
  const auto target = data.find(planner.wanted());
  if (axes.empty() || values.size() != 1 || target == axes[0] || target == values[0]) {
    return {};
  }
  return std::pair(axes[0], values[0]);
}

} // namespace

void find_layout(Planner& planner, Study& data, const Study* sheet) {
  const std::string& layout = planner.options.layout;
  if (const auto points = layout.empty() ? long_form(planner, data) : std::nullopt) {
    data.plan.layout = "points";
    data.plan.axis = points->first + 1;
    data.plan.values = points->second + 1;
    for (const Index j : data.where([&](Index k) { return data[k].counts_rows(); })) {
      data.plan.skipped_columns.push_back(j + 1);
    }
  } else if (layout.empty() ? lies_in_columns(planner, data, sheet) : layout == "columns") {
    turn(data);
  } else {
    return;
  }
  data.reshape(planner);
}

} // namespace vicinal
