// Finds the columns of a table that are the points of a spectrum.
#include "io/formats/names.hpp"
#include "io/plan/study.hpp"
#include "kinds/kind.hpp"
#include "numeric/axis.hpp"

namespace vicinal {
namespace {

/// The digits in a name such as 1801.26, 850 nm, m/z 51 or X850. Empty if it has none.
std::string_view digits_in(std::string_view name) {
  if (GridCell{name}.is_numeral()) {
    return name;
  }
  name.remove_prefix(std::min(name.find_first_of("0123456789"), name.size()));
  std::size_t end = std::min(name.find_first_not_of("0123456789.,"), name.size());
  if (const std::string next = lower_case(std::string(name.substr(end, 2)));
      next == "e+" || next == "e-") {
    end = name.find_first_not_of("0123456789", end + 2);
  }
  name = name.substr(0, end);

  name = name.substr(0, name.find_last_of("0123456789") + 1);
  return GridCell{name}.is_numeral() ? name : std::string_view();
}

/// Beside decimal points, 1,100 is a thousand and one hundred, and so is 1.100 beside commas.
Axis places_above(const Study& data, const Indices& columns, const std::vector<GridCell>& digits) {
  Axis places(digits.size());
  std::ranges::transform(columns, digits, places.begin(), [&](Index j, const GridCell& cell) {
    return data[j].is_whole ? NAN : NumberFormat{data[j].format.decimal, true}(cell);
  });
  return is_axis(places) ? places : places_in(digits);
}

/// Whether a place is about one more of the last step along those.
bool goes_on(const std::vector<GridCell>& places, double next) {
  if (places.size() < 2) {
    return false;
  }
  const double steps =
      (next - places.back().value()) / (places.back().value() - places.end()[-2].value());
  return steps > 0.5 && steps < 2;
}

/// As a fit would judge them: they are no table if they are a signal or a picture.
bool rows_are_smooth(const Study& data, const Indices& columns) {
  return find_shape(data.profiles->some_rows(columns), {}) != "flat";
}

/// Where names do not tell, a label or an analyte at either end shows by its jump, or by being
/// whole.
Indices without_odd_ends(const Study& data, Indices run) {
  constexpr Index most_odd = 8;
  const Indices middle(run.begin() + most_odd, run.end() - most_odd);
  if (!rows_are_smooth(data, middle)) {
    return {};
  }
  const Mat inside = data.profiles->some_rows(middle);
  const float range = quantile(inside.rowwise().maxCoeff() - inside.rowwise().minCoeff(), 0.5F);
  const bool has_fractions = std::ranges::none_of(
      middle, [&](Index j) { return data[j].is_whole && data[j].distinct > 1; });
  const auto is_odd = [&](Index j, Index inner) {
    const Mat pair = data.profiles->some_rows({j, inner});
    return data[j].distinct != 1 &&
           ((has_fractions && data[j].is_whole) ||
            quantile((pair.col(0) - pair.col(1)).cwiseAbs(), 0.5F) > 2 * range);
  };
  for (int side = 0; side < 2 && !data.grid.is_tidy; ++side) {
    Index kept = most_odd;
    while (kept > 0 && !is_odd(run[kept - 1], run[kept])) {
      --kept;
    }
    run.erase(run.begin(), run.begin() + kept);
    std::ranges::reverse(run);
  }
  return run;
}

} // namespace

Indices find_spectrum(Study& data, Indices open) {
  static const std::regex of_axis(R"([ _(\[]*(x|wl|spc\.|nm|um|µm|cm-1|1/cm|m/z|ppm|ev)?[ _)\]]*)",
                                  std::regex::icase);
  std::erase_if(open, [&](Index j) {
    return data[j].type == ColumnType::text || data[j].type == ColumnType::date;
  });
  const Labels names = data.table.names.empty() ? unique_names(data.table) : data.table.names;
  std::map<std::string, std::pair<Indices, std::vector<GridCell>>> families{
      {"", {}}}; // by the text about the digits
  std::string family_name;
  for (const Index j : open) {
    if (const std::string_view digits = digits_in(names[j]); !digits.empty()) {
      const std::string affix =
          std::string(names[j]).erase(digits.data() - names[j].data(), digits.size());
      // Headings may change their style midway, as from 998 to 1000 nm, if their places go on.
      const double place = GridCell{digits}.value();
      if (affix != family_name && !(goes_on(families[family_name].second, place) &&
                                    matches(affix, of_axis) && matches(family_name, of_axis))) {
        family_name = affix;
      }
      auto& family = families[family_name];
      family.first.push_back(j);
      family.second.push_back({digits});
    }
  }
  const auto largest = std::ranges::max_element(
      families, {}, [](const auto& one) { return one.second.first.size(); });
  const std::string& affix = largest->first;
  const Indices& run = largest->second.first;
  const Axis places = places_above(data, run, largest->second.second);
  Indices order = points_in_order(places);
  if (!run.empty() && !data.table.names.empty() &&
      std::ranges::is_sorted(take(data.table.names, run))) {
    order =
        all_indices(std::ssize(run)); // a pivot on text leaves an axis in the order of its digits
    std::ranges::stable_sort(order, {}, [&](Index k) { return places[k]; });
    order = take(order, points_in_order(take(places, order)));
  }
  const Axis axis = take(places, order);
  if (5 * order.size() < 4 * run.size() || !is_axis(axis)) {
    return {};
  }
  const bool only_counts =
      data.table.names.empty() ||
      (axis[0] <= 2 && axis.back() > axis[0] &&
       axis.back() - axis[0] < 1.1 * static_cast<double>(axis.size()) && axis[1] - axis[0] >= 1);
  if (only_counts) {
    const bool is_bare = affix.empty();
    return std::ssize(run) < shortest_signal + (is_bare ? 16 : 0) ? Indices()
           : is_bare                                              ? without_odd_ends(data, run)
           : rows_are_smooth(data, run)                           ? run
                                                                  : Indices();
  }
  if (!matches(affix, of_axis) &&
      (std::ssize(run) < shortest_signal || !rows_are_smooth(data, run))) {
    return {};
  }
  for (const Index k : order) {
    data.plan.columns[run[k]].place = places[k];
  }
  return run;
}

} // namespace vicinal
