#include "io/plan/leaks.hpp"

#include "base/fail.hpp"
#include "io/formats/names.hpp"

namespace vicinal {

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

bool Leaks::names_specimens(Index column, bool is_category) const {
  constexpr Index many = 10;
  const Profile& profile = data_[column];
  const bool are_many = profile.distinct >= many && profile.filled >= 2 * profile.distinct;
  const bool are_numbered = are_many && profile.is_whole && profile.numbers.front() <= 1 &&
                            profile.numbers.front() >= 0 &&
                            std::ranges::is_sorted(profile.numbers) &&
                            profile.numbers.back() < 2 * static_cast<double>(profile.distinct);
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
