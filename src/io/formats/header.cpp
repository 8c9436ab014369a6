#include "io/formats/header.hpp"

#include "io/formats/names.hpp"
#include "numeric/axis.hpp"

#include <regex>
#include <set>

namespace vicinal {
namespace {

class HeaderFinder {
public:
  HeaderFinder(std::span<const Record> rows, const std::vector<bool>& numeric,
               const OutlineHints& hints)
      : rows_(rows), numeric_(numeric), hints_(hints), width_(std::ssize(numeric)), used_(numeric) {
    for (const Record& row : rows.last(std::min<std::size_t>((rows.size() + 1) / 2, 20))) {
      for (Index j = 0; j < width_; ++j) {
        used_[j] = used_[j] || !row[j].empty();
      }
    }
  }

  Heading operator()(Index start) const {
    const Index count = std::ssize(rows_);
    while (start > 0 && start < count && belongs_to_samples(start - 1)) {
      --start;
    }
    Index best = best_above(start);
    // A row of names may hold so many numbers that it was taken for a sample.
    if (start + 1 < count &&
        (heads_its_columns(start, best >= 0) || (best < 0 && hints_.header == "yes"))) {
      best = best >= 0 && names_something(best) && !names_something(start) ? best : start;
      for (++start; start + 1 < count && describes_columns(start);) {
        ++start;
      }
    }
    if (best < 0 || hints_.header == "no") {
      return {{}, best < 0 ? start : best};
    }
    // An axis may stand under a line that names the columns beside it.
    if (const Index k = start - 1; k > 0 && k - best < 2 && is_scale(rows_[k]) &&
                                   !is_scale(rows_[k - 1]) && merit(k - 1) > 0.9) {
      return {{k, k - 1}, start};
    }
    // Merged cells leave some of the names in the row above or below.
    if (best + 1 < start && fills_gaps(best + 1, best)) {
      return {{best + 1, best}, start};
    }
    return {best > 0 && fills_gaps(best - 1, best) ? Indices{best, best - 1} : Indices{best},
            start};
  }

private:
  [[nodiscard]] Labels names(Index k) const { return names_on(rows_[k], width_); }

  [[nodiscard]] bool is_known(const std::string& name) const {
    return name.size() < 100 && !name.empty() && !any_number(name) &&
           (hints_.is_name(name) || (name.size() > 1 && names_label_column(name)));
  }
  [[nodiscard]] bool names_something(Index k) const {
    return std::ranges::any_of(names(k), [&](const std::string& name) { return is_known(name); });
  }

  /// How many of its words stand again in their columns further down, as classes do.
  [[nodiscard]] Index recurring(Index k) const {
    Index count = 0;
    for (Index j = 0; j < width_; ++j) {
      const auto repeats = [&](const Record& row) {
        return row[j].text == rows_[k][j].text && row.texts() != rows_[k].texts();
      };
      count += !numeric_[j] && rows_[k][j].is_word() &&
                       std::ranges::any_of(rows_.subspan(k + 1), repeats)
                   ? 1
                   : 0;
    }
    return count;
  }

  /// Whether an id or a date in it differs only by its digits from the one below.
  [[nodiscard]] bool resembles_next(Index k) const {
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    const auto is_alike = [&](char a, char b) { return a == b || (is_digit(a) && is_digit(b)); };
    return std::ranges::any_of(all_indices(width_), [&](Index j) {
      const std::string_view own = rows_[k][j].text;
      return !numeric_[j] && std::ranges::any_of(own, is_digit) &&
             std::ranges::equal(own, rows_[k + 1][j].text, is_alike);
    });
  }

  /// A first sample may have gaps or a stray word, but it has a class or an id as others do.
  [[nodiscard]] bool belongs_to_samples(Index k) const {
    Index words = 0;
    for (Index j = 0; j < width_; ++j) {
      words += numeric_[j] && rows_[k][j].is_word() ? 1 : 0;
    }
    const bool has_numbers = std::ranges::any_of(rows_[k].cells, &GridCell::is_numeral);
    return rows_[k].size() >= width_ && !names_something(k) &&
           (resembles_next(k) ||
            (rows_[k].filled() > 1 && (words == 0 || has_numbers) && recurring(k) > 0));
  }

  /// As the third line of Orange's .tab files does.
  [[nodiscard]] bool gives_roles(Index k) const {
    return k > 0 && std::ranges::all_of(names(k), [](const std::string& cell) {
             return cell.empty() || cell == "class" || cell == "meta" || cell == "ignore" ||
                    cell.find('=') != std::string::npos;
           });
  }

  [[nodiscard]] bool describes_columns(Index k) const {
    Index words = 0;
    for (Index j = 0; j < width_; ++j) {
      words += numeric_[j] && rows_[k][j].is_word() ? 1 : 0;
    }
    return gives_roles(k) || is_lone_scale(k) || 2 * words > std::ranges::count(numeric_, true);
  }

  /// Spectra may rise all the way too, but then most of them do.
  [[nodiscard]] bool is_lone_scale(Index k) const {
    const auto later = rows_.subspan(k + (std::ssize(rows_) > k + 3 ? 2 : 1));
    const auto some = later.first(std::min<std::size_t>(later.size(), 10));
    return is_scale(rows_[k]) &&
           (std::ranges::none_of(some, is_scale) ||
            (has_even_steps(rows_[k]) && std::ranges::none_of(some, has_even_steps)));
  }

  static bool has_even_steps(const Record& row) {
    const Index middle = row.size() / 2;
    const auto at = [&](Index j) { return row[middle + j].value(); };
    return std::ranges::all_of(std::array{-2, -1, 1, 2}, [&](Index j) {
      return middle > 3 && std::abs((at(j + 1) - at(j)) / (at(1) - at(0)) - 1) < 1e-6;
    });
  }

  /// For a row that looks like a sample. Under a header, only a second axis is none.
  [[nodiscard]] bool heads_its_columns(Index k, bool has_header) const {
    const Record& row = rows_[k];
    if (is_lone_scale(k) || (names_something(k) && !names_something(k + 1) && recurring(k) == 0)) {
      return true;
    }
    if (has_header || recurring(k) > 0 || std::ranges::any_of(row.texts(), names_sample_file)) {
      return false;
    }
    const auto is_odd = [&](Index j) { // a word above nothing but numbers
      return numeric_[j] && row[j].is_word() &&
             std::ranges::none_of(rows_.subspan(k + 1),
                                  [&](const Record& other) { return other[j].is_word(); });
    };
    const auto is_id_name = [](const std::string& name) {
      return !name.empty() && names_identifier(name);
    };
    const bool has_only_words = std::ranges::count(numeric_, true) == 0 && width_ > 1;
    return has_only_words || std::ranges::any_of(row.texts(), is_id_name) ||
           (std::ranges::any_of(all_indices(width_), is_odd) && !names_axis(row[0].spelled()) &&
            is_scale(row));
  }

  /// Names differ from each other, where units repeat, and titles leave most cells empty.
  [[nodiscard]] double merit(Index k) const {
    static const std::regex unit(R"([(\[].*[)\]]|[^ ]{0,3}|(rel. )?1/cm|cm.?-1|a\.u\.|counts?|)"
                                 R"(continuous|discrete|string|time|class|meta|ignore)");
    const Labels cells = names(k);
    std::set<std::string> distinct;
    double units = 0;
    for (Index j = 0; j < std::min(width_, std::ssize(cells)); ++j) {
      if (used_[j] && !cells[j].empty() && distinct.insert(cells[j]).second && j < 50) {
        units += cells[j].size() < 40 && std::regex_match(cells[j], unit) ? 1 : 0;
      }
    }
    const Index used = std::ranges::count(used_, true);
    const Index filled = rows_[k].filled();
    if (std::ssize(cells) != width_ && (std::abs(std::ssize(cells) - width_) > 1 || width_ < 4)) {
      return 0;
    }
    if (gives_roles(k) || 2 * filled < used ||
        (filled < 2 && used > 1 && !(cells[0].empty() && used == 2))) {
      return 0;
    }
    const auto size = static_cast<double>(distinct.size());
    return (size - units / 4) / static_cast<double>(std::max<Index>(used, 1)) +
           (names_something(k) ? 1 : 0) + (names_axis(cells[0]) ? 0.5 : 0);
  }

  /// Among the last few rows above the samples; the nearest of equals. -1 if there is none.
  [[nodiscard]] Index best_above(Index start) const {
    constexpr Index reach = 6;
    std::pair<Index, double> best(-1, 0);
    for (Index k = start - 1; k >= std::max<Index>(start - reach, 0); --k) {
      const double own = merit(k);
      best = own > best.second ? std::pair(k, own) : best;
    }
    return best.first;
  }

  [[nodiscard]] bool fills_gaps(Index k, Index header) const {
    const Labels own = names(k);
    const Labels main = names(header);
    return own.size() == main.size() && rows_[k].filled() > 1 &&
           std::ranges::any_of(all_indices(std::min(width_, std::ssize(own))), [&](Index j) {
             return used_[j] && main[j].empty() && !own[j].empty() && (j > 0 || k < header);
           });
  }

  std::span<const Record> rows_;
  const std::vector<bool>& numeric_;
  const OutlineHints& hints_;
  Index width_;
  std::vector<bool> used_; // the columns that hold something
};

} // namespace

Heading find_header(std::span<const Record> rows, Index start, const std::vector<bool>& numeric,
                    const OutlineHints& hints) {
  return HeaderFinder(rows, numeric, hints)(start);
}

Labels names_on(const Record& row, Index width) {
  Labels names = row.texts();
  if (names.empty()) {
    return names;
  }
  if (std::ssize(names) != width && (names[0] == "#" || names[0] == "%")) { // as NumPy writes it
    names.erase(names.begin());
  } else if (names[0].starts_with("# ")) {
    names[0].erase(0, 2);
  }
  while (std::ssize(names) > width && names.back().empty()) {
    names.pop_back();
  }
  if (std::ssize(names) > width) { // tabs that only align
    std::erase(names, "");
  } else if (std::ssize(names) + 1 == width) { // R leaves out the name of its row names
    names.insert(names.begin(), "");
  }
  return names;
}

} // namespace vicinal
