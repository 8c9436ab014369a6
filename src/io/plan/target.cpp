// Tells which column is to be learned, and whether it holds classes or a quantity.
#include "base/fail.hpp"
#include "io/formats/names.hpp"
#include "io/plan/study.hpp"
#include "tasks/inspect/verdicts.hpp"

namespace vicinal {
namespace {

bool could_be_classes(const Study& data, Index j) {
  const Profile& own = data[j];
  return own.is_discrete() && own.singles < own.filled && !data.is_identifier(j);
}

} // namespace

bool names_verdicts(const Study& data, Index j) {
  static const std::regex is("^is_?", std::regex::icase);
  static const std::regex usual("status|state|result|verdict|quality|condition|grade",
                                std::regex::icase);
  static const std::regex of_flags("result|verdict|output( .*)?|q[ac]([ _]?(result|pass(ed)?|ok))?",
                                   std::regex::icase);
  const Labels cells = data[j].is_numeric() || data[j].distinct > 20 ? Labels() : data[j].labels();
  const std::set words(cells.begin(), cells.end());
  const std::string name = data.heading(j).substr(0, 100);
  return says_good(std::regex_replace(name, is, "")).has_value() ||
         (data[j].distinct <= 2 && (hints_at_verdict(name) || matches(name, of_flags))) ||
         (!words.empty() && matches(name, usual)) ||
         std::ranges::any_of(words, [](const auto& word) { return says_good(word).has_value(); });
}

std::vector<ColumnTest> signs_of_target(const ReadOptions& options, const Study& data,
                                        const Labels& roles, bool is_spectrum) {
  const bool is_query = options.expected.has_value();
  const auto is_usual = [=, &data](Index j) { return names_label_column(data.heading(j)); };
  const auto is_declared = [&roles](Index j) { return roles[j] == "last category"; };
  const auto has_name = [=, &data](Index j) {
    return !data.heading(j).empty() && names_labels(data.heading(j));
  };
  if (wants_numbers(options)) {
    const bool has_x = data.named("x").has_value();
    return {[=, &data](Index j) {
              const std::string name = lower_case(data.heading(j));
              return name == "value" || (has_name(j) && !(has_x && name == "y"));
            },
            [=, &data](Index j) {
              return is_spectrum && data[j].is_numeric() && !data.is_identifier(j);
            }};
  }
  if (inspects(options)) {
    // Without a header, only its place tells a column of labels from the measurements beside it.
    const Indices coded = data.where([&](Index j) {
      constexpr Index few = 10;
      return could_be_classes(data, j) && data[j].distinct > 1 && data[j].distinct <= few;
    });
    const bool may_be_unnamed =
        data.table.names.empty() && !is_query && 2 * std::ssize(coded) < data.table.width;
    return {is_usual, is_declared,
            [=, &data](Index j) {
              return could_be_classes(data, j) && (has_name(j) || names_verdicts(data, j));
            },
            [=, &data](Index j) {
              return may_be_unnamed && j == data.table.width - 1 &&
                     std::ranges::count(coded, j) > 0;
            }};
  }
  const auto is_text = [=, &data](Index j) {
    return data[j].type == ColumnType::text && !data.is_identifier(j);
  };
  return {is_usual,
          is_declared,
          [=, &data](Index j) {
            return could_be_classes(data, j) && has_name(j) && lower_case(data.heading(j)) != "y";
          },
          [=, &data](Index j) {
            return is_text(j) && could_be_classes(data, j) && data[j].distinct > 1;
          },
          [=, &data](Index j) { return could_be_classes(data, j) && has_name(j); },
          [=, &data](Index j) { // a library has a substance in each column
            return data.plan.layout == "columns" && !is_query && data.heading(j) == "sample" &&
                   is_spectrum && !data[j].is_numeric();
          },
          [=, &data](Index j) { return is_text(j) && (!is_query || could_be_classes(data, j)); },
          [=, &data](Index j) { return could_be_classes(data, j) && data[j].distinct > 1; },
          [=, &data](Index j) { // or in each row
            return is_spectrum && !is_query && data[j].type == ColumnType::text;
          }};
}

ColumnType target_type(const ReadOptions& options, const Profile& values, const std::string& name,
                       bool is_declared) {
  static const std::regex of_classes(R"(.*(class|label|categor|species|subject|person|gnd|\bid).*)",
                                     std::regex::icase);
  if (!values.is_numeric()) {
    return values.type;
  }
  // A few temperatures that hardly repeat are no codes.
  const bool are_codes =
      values.type == ColumnType::code &&
      (values.filled >= 2 * values.distinct || std::ranges::max(values.numbers) < 100);
  const bool number_classes =
      values.is_whole && (options.target.empty() || (names_labels(name) && values.singles == 0) ||
                          (matches(name, of_classes) && 2 * values.singles < values.distinct));
  return options.quantities.value_or(wants_numbers(options) ||
                                     !(is_declared || are_codes || number_classes))
             ? ColumnType::number
             : ColumnType::code;
}

Indices find_targets(const Planner& planner, const Study& study) {
  if (const auto whole = study.find(planner.wanted())) {
    return {*whole};
  }
  Indices columns;
  for (const std::string& name : planner.wanted_parts()) {
    if (const auto column = planner.wanted().empty() ? study.named(name) : study.find(name)) {
      columns.push_back(*column);
    } else if (!planner.wanted().empty()) {
      return {};
    }
  }
  return columns;
}

void make_targets(const Planner& planner, Study& study, const Indices& columns, By by) {
  for (Index k = 0; const Index j : columns) {
    make_target(planner, study, j, by);
    ColumnPlan& plan = study.plan.columns[j];
    plan.position = planner.position_of(plan.name, k++, std::ssize(columns));
    if (plan.position == 0) {
      continue;
    }
    if ((study[j].filled > 0 && !study[j].is_numeric()) || std::ranges::count(columns, j) > 1) {
      fail("several targets must be different columns of numbers, and ", study.table.describe(j),
           " is not; give one at a time", study.choices("target", {j}));
    }
    plan.type = ColumnType::number;
    plan.gap_code = study[j].gap_code;
  }
}

void make_target(const Planner& planner, Study& study, Index column, By by) {
  const bool is_declared =
      column < std::ssize(study.table.roles) && study.table.roles[column].ends_with("category");
  ColumnPlan& plan = study.plan.columns[column];
  plan.role = Role::target;
  plan.by = by;
  plan.type = target_type(planner.options, study[column], plan.name, is_declared);
  plan.gap_code = plan.type == ColumnType::number ? study[column].gap_code : 0;
}

} // namespace vicinal
