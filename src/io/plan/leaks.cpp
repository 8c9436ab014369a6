#include "io/plan/leaks.hpp"

#include "base/fail.hpp"
#include "io/formats/names.hpp"

#include <set>

namespace vicinal {
namespace {

bool has_many_repeated(const Profile& column) {
  constexpr Index many = 10;
  return column.distinct >= many && column.filled >= 2 * column.distinct;
}

/// As in 1, 1, 1, 2, 2, 3, of which some may be missing.
bool numbers_in_turn(const Profile& column) {
  const std::vector<double>& numbers = column.numbers;
  return has_many_repeated(column) && column.is_whole && numbers.front() <= 1 &&
         numbers.front() >= 0 && std::ranges::is_sorted(numbers) &&
         numbers.back() < 2 * static_cast<double>(column.distinct);
}

} // namespace

bool Leaks::has_given_labels() const {
  return std::ssize(options_.given_labels) == data_.table.rows;
}

Specimens Leaks::beside_target(Index column) const {
  const Indices targets = data_.plan.with_role(Role::target);
  Specimens own;
  if (has_given_labels() || !targets.empty()) {
    own.add(data_[column].labels(),
            has_given_labels() ? options_.given_labels : data_[targets[0]].labels());
  }
  return own;
}

Leaks::Mirror Leaks::mirror(Index column) const {
  constexpr Index rows_per_value = 10; // fewer may agree by chance
  static const std::regex truth("y(es)?|no?", std::regex::icase);
  const Profile& profile = data_[column];
  if (profile.distinct < 2 || profile.filled < rows_per_value * profile.distinct) {
    return Mirror::no;
  }
  const Specimens own = beside_target(column);
  // A measurement may settle a class by a threshold, so numbers must go one to one.
  const bool is_one_to_one = Specimens{own.labels, own.ids}.tell_labels();
  if (!own.tell_labels() || (profile.is_numeric() && !is_one_to_one)) {
    return Mirror::no;
  }
  const Indices targets = data_.plan.with_role(Role::target);
  const std::string target = targets.empty() ? "" : name_key(data_.heading(targets[0]));
  const std::string heading = data_.heading(column);
  const bool restates = profile.is_numeric() || names_label_column(heading) ||
                        matches(own.ids[0], truth) ||
                        name_key(own.ids[0]) == name_key(own.labels[0]) ||
                        (target.size() > 2 && name_key(heading).find(target) != std::string::npos);
  return restates ? Mirror::restates : Mirror::in_own_words;
}

bool Leaks::names_units(Index column) const {
  if (!data_[column].is_discrete() || !has_many_repeated(data_[column])) {
    return false;
  }
  const Labels units = data_[column].labels();
  Indices lengths;
  for (std::size_t i = 0; i < units.size(); ++i) {
    lengths.resize(lengths.size() + (i == 0 || units[i] != units[i - 1] ? 1 : 0));
    ++lengths.back();
  }
  const auto counts_within = [&](Index j) {
    const std::vector<double>& counts = data_[j].numbers;
    std::size_t fitting = 0;
    for (std::size_t i = 1; data_[j].is_whole && i < std::min(counts.size(), units.size()); ++i) {
      fitting += counts[i] == (units[i] == units[i - 1] ? counts[i - 1] + 1 : counts[0]) ? 1 : 0;
    }
    return 10 * fitting > 9 * units.size() && !data_[j].counts_rows();
  };
  // The outer factor of a plan has runs of one length.
  return std::ssize(lengths) == data_[column].distinct &&
         std::set(lengths.begin(), lengths.end()).size() > 2 && !data_.where(counts_within).empty();
}

bool Leaks::names_specimens(Index column, bool is_category) const {
  const bool are_many = has_many_repeated(data_[column]);
  const bool are_numbered = numbers_in_turn(data_[column]);
  const Specimens own = is_category || are_numbered ? beside_target(column) : Specimens();
  if (own.ids.empty()) {
    return false;
  }
  const bool are_classes =
      has_given_labels()
          ? !wants_numbers(options_)
          : data_.plan.columns[data_.plan.with_role(Role::target)[0]].type != ColumnType::number;
  const auto is_code = [](const std::string& id) {
    return id.size() == 1 || id.find_first_of("0123456789") != std::string::npos;
  };
  return own.tell_labels() &&
         (data_.is_identifier(column) || ((are_many || std::ranges::all_of(own.ids, is_code)) &&
                                          are_replicates(own, are_classes)));
}

void Leaks::refuse_given_target(const Indices& columns) const {
  if (!has_given_labels()) {
    return;
  }
  const Profile given = Profile::of(options_.given_labels);
  const auto is_given = [&](Index j) {
    const auto rounded = [](double value) { return static_cast<float>(value); };
    return given.is_numeric()
               ? std::ranges::equal(data_[j].numbers,
                                    std::span(given.numbers).first(data_[j].numbers.size()), {},
                                    rounded, rounded)
               : data_[j].labels() == options_.given_labels;
  };
  if (const auto j = std::ranges::find_if(columns, is_given);
      given.distinct != 1 && j != columns.end()) {
    fail("the labels are the file's own ", data_.table.describe(*j), "; give ",
         Hint{"target", data_.plan.columns[*j].name}, " in their place");
  }
}

} // namespace vicinal
