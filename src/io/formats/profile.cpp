#include "io/formats/profile.hpp"

#include "base/fail.hpp"
#include "numeric/axis.hpp"

#include <regex>
#include <set>
#include <unordered_map>
#include <utility>

namespace vicinal {
namespace {

constexpr Index few = 12; // values, as classes have

bool is_date(std::string_view text) {
  static const std::regex usual(
      R"((\d{1,4}([-/.])\d{1,2}\2\d{1,4}|\d{4}-\d\d|(\d{1,2}\w{0,2}[-. /]+)?)"
      R"((jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-., /]+(\d{1,2}\w{0,2},? )?\d{2,4}))"
      R"(([ T_,]+\d.*)?|\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)?)",
      std::regex::icase);
  return text.size() < 48 && std::regex_match(text.begin(), text.end(), usual);
}

/// The unit that nearly all of the words among the cells have after a number.
std::string shared_unit(const std::vector<GridCell>& cells) {
  constexpr std::size_t longest = 12;
  std::map<std::string, Index> uses;
  Index filled = 0;
  for (const GridCell& cell : std::span(cells).first(std::min<std::size_t>(cells.size(), 500))) {
    const auto [digits, unit] = split_unit(cell.text);
    filled += means_missing(cell.text) ? 0 : 1;
    if (!unit.empty() && unit.size() <= longest && GridCell{digits}.is_numeral() &&
        !cell.is_numeral() && unit.find_first_of("0123456789") >= unit.size() - 1 &&
        unit.find_first_of("_:-") != 0) {
      ++uses[lower_case(std::string(unit))];
    }
  }
  const auto most = std::ranges::max_element(uses, {}, [](const auto& use) { return use.second; });
  return most != uses.end() && 10 * most->second > 7 * filled ? most->first : "";
}

Index read_numbers(Profile& column, const NumberFormat& format) {
  column.format = format;
  column.numbers.resize(column.cells.size());
  std::ranges::transform(column.cells, column.numbers.begin(), format);
  return std::ranges::count_if(column.numbers, [](double value) { return !std::isnan(value); });
}

/// 1,234 and 1.234 may each be a thousand or about one.
struct Marks {
  /// The decimal mark, if the cells show it.
  char decimal = 0;
  /// A mark that could be a decimal or a thousands one, and the first cell that has it.
  char ambiguous_mark = 0;
  Index row = 0;
  /// Other cells have the other mark, as 12.5 beside 1,234. That may be a slip of the hand.
  bool is_mixed = false;
};

/// Gives the column the format that reads most of its cells.
Marks choose_format(Profile& column) {
  const auto has = [&](char mark) {
    return std::ranges::find_if(column.cells, [&](const GridCell& cell) {
      return cell.text.find(mark) != std::string_view::npos;
    });
  };
  const auto is_ambiguous = [](const GridCell& cell) {
    const std::size_t point = cell.text.find('.');
    return point == std::string_view::npos ||
           (point + 4 == cell.text.size() && !std::isnan(NumberFormat{',', true}(cell)));
  };
  const Index plain = read_numbers(column, {});
  if (plain >= column.filled && !std::ranges::all_of(column.cells, is_ambiguous)) {
    return {'.'};
  }
  if (plain >= column.filled) {
    const Index row = has('.') - column.cells.begin();
    return {0, row < std::ssize(column.cells) ? '.' : '\0', row};
  }
  const std::string unit = shared_unit(column.cells);
  std::array<Index, 4> read{};
  const std::array<NumberFormat, 4> formats{
      {{'.', false, unit}, {',', false, unit}, {'.', true, unit}, {',', true, unit}}};
  std::ranges::transform(formats, read.begin(),
                         [&](const NumberFormat& format) { return read_numbers(column, format); });
  const Index best = std::ranges::max_element(read) - read.begin();
  const Index count = read_numbers(column, formats.at(best));
  const char mark = best == 1 || best == 2 ? ',' : '.';
  const Index row = has(mark) - column.cells.begin();
  if (2 * count <= column.filled || (best < 2 && row == std::ssize(column.cells))) {
    return {};
  }
  if (best >= 2 && std::ranges::none_of(column.cells, [&](const GridCell& cell) {
        return std::isnan(formats[0](cell)) && std::isnan(formats[1](cell)) &&
               !std::isnan(column.format(cell));
      })) {
    return {0, mark, row, true};
  }
  return best < 2 && read.at(3 - best) == count ? Marks{0, mark, row}
                                                : Marks{formats.at(best).decimal};
}

/// For a column in doubt: by the mark that the others have `shown`, the model's `usual` format, and
/// custom. 0 if none of them tells.
char likely_mark(const Profile& column, const Marks& own, char shown, char separator,
                 const std::optional<NumberFormat>& usual) {
  // Between commas, decimal commas are in quotes, and other columns may have points.
  if (shown != 0 && !own.is_mixed && (own.ambiguous_mark == ',' || separator != ',')) {
    return shown;
  }
  if (usual && (usual->grouped || (usual->decimal == own.ambiguous_mark && !own.is_mixed))) {
    return usual->decimal;
  }
  const auto is_bare = [&](const GridCell& cell) {
    return cell.is_numeral() && cell.text.find(',') == std::string_view::npos;
  };
  const bool is_customary = own.ambiguous_mark == '.' ||
                            (separator == ';' && std::ranges::none_of(column.cells, is_bare));
  return is_customary && !own.is_mixed ? own.ambiguous_mark : '\0';
}

void count_values(Profile& column) {
  std::unordered_map<std::string, Index> uses;
  for (const GridCell& cell : column.cells) {
    ++uses[cell.label()];
  }
  uses.erase("");
  column.distinct = std::ssize(uses);
  column.singles = std::ranges::count_if(uses, [](const auto& use) { return use.second == 1; });
}

void settle_type(Profile& column) {
  Index numbers = 0;
  column.is_whole = true;
  for (const double value : column.numbers) {
    numbers += std::isnan(value) ? 0 : 1;
    column.is_whole = column.is_whole && !(std::floor(value) < value);
  }
  const bool is_numeric = 2 * numbers > column.filled;
  column.is_whole = column.is_whole && is_numeric;
  column.words = is_numeric ? std::max<Index>(column.filled - numbers, 0) : 0;
  if (!is_numeric || column.is_whole || column.words > 0) {
    count_values(column);
  }
  const bool has_few = column.distinct <= few && 2 * column.singles <= column.filled + 2;
  // Among a few values, one such as "3+" or "5more" makes them all categories.
  if (is_numeric && !(has_few && column.words > 1 && column.is_whole)) {
    column.type = column.is_whole && has_few ? ColumnType::code : ColumnType::number;
    return;
  }
  Index dates = 0;
  Index looked_at = 0;
  for (auto cell = column.cells.begin(); cell != column.cells.end() && looked_at < 20; ++cell) {
    // A few times of day that keep coming back are the levels of a factor.
    const bool is_level = has_few && cell->text.find(':') <= 2;
    dates += is_date(cell->text) && !is_level ? 1 : 0;
    looked_at += means_missing(cell->text) ? 0 : 1;
  }
  column.is_whole = false;
  column.words = 0;
  column.format = {};
  column.type = column.distinct == 0    ? ColumnType::empty
                : 2 * dates > looked_at ? ColumnType::date
                                        : ColumnType::text;
}

/// Loggers write -9999, -99.9 or -200 where a value is missing, far below any that they measure.
double gap_code_in(std::vector<double> numbers) {
  static const std::regex usual(R"(-(99+(\.9+)?|[1-9]00+))");
  std::erase_if(numbers, [](double value) { return std::isnan(value); });
  const double least = numbers.empty() ? 0 : std::ranges::min(numbers);
  if (least > -99 || !std::regex_match(concat(least), usual)) {
    return 0;
  }
  const auto uses = std::erase(numbers, least);
  const bool is_round = std::fmod(least, 100) == 0; // and so perhaps a setting among others
  // A sensor or a command may reach its limit either way.
  const bool is_limit =
      std::ranges::count(numbers, -least) > 0 && std::ranges::max(numbers) == -least;
  return !numbers.empty() && !is_limit && std::ranges::min(numbers) > least / 2 &&
                 (!is_round ||
                  (uses > 1 && std::ssize(std::set(numbers.begin(), numbers.end())) > few))
             ? least
             : 0;
}

Marks begin_profile(Profile& column) {
  column.filled = std::ranges::count_if(column.cells, [](const GridCell& cell) {
    const bool ends_in_digit =
        !cell.text.empty() && cell.text.back() >= '0' && cell.text.back() <= '9';
    return ends_in_digit || !std::isnan(cell.number) || !means_missing(cell.text);
  });
  return choose_format(column);
}

/// A few values that keep coming back are not sorted, so further rows would tell no more.
bool is_shuffled(const Profile& column) {
  std::set<std::string_view> values;
  Index changes = 0;
  for (std::string_view before; const GridCell& cell : column.cells) {
    values.insert(cell.text);
    changes += std::exchange(before, cell.text) != cell.text ? 1 : 0;
  }
  return std::ssize(values) < few && 4 * changes > std::ssize(column.cells);
}

} // namespace

Profile Profile::of(const Labels& texts) {
  Profile column{Record::of(texts, 0).cells};
  begin_profile(column);
  settle_type(column);
  column.gap_code = gap_code_in(column.numbers);
  return column;
}

bool Profile::counts_rows() const {
  const auto skips = [](double a, double b) { return a + 1 != b; };
  return is_whole && std::ranges::adjacent_find(numbers, skips) == numbers.end();
}

Labels Profile::labels() const {
  Labels all;
  for (const GridCell& cell : cells) {
    all.push_back(cell.label(format.decimal));
  }
  return all;
}

/// The first rows show what a column of fractions is. Ids and classes may be sorted, so the columns
/// that could hold them are followed much further.
void Profiles::gather(const Grid& table) {
  constexpr Index most_cells = 100'000;
  constexpr Index most_rows = 200'000;
  constexpr Index fair_sample = 1000;
  constexpr std::size_t most_followed = 32;
  const Index first_rows = std::max<Index>(most_cells / table.width, 32);
  Indices followed = all_indices(table.width);
  const Records next = table.open();
  Record part;
  for (const Record* row = next(); row != nullptr && std::ssize(rows_) < most_rows; row = next()) {
    if (std::ssize(rows_) == first_rows) {
      std::erase_if(followed, [&](Index j) {
        return std::ranges::any_of(columns_[j].cells, [](const GridCell& cell) {
          const double value = cell.value();
          return std::floor(value) < value;
        });
      });
      if (followed.size() > most_followed) { // as the counts of a spectrum are
        followed.erase(followed.begin() + most_followed / 2, followed.end() - most_followed / 2);
      }
    }
    if (std::ssize(rows_) == std::max(first_rows, fair_sample)) {
      std::erase_if(followed, [&](Index j) { return is_shuffled(columns_[j]); });
    }
    if (followed.empty()) {
      break;
    }
    part.line = row->line;
    part.cells.clear();
    std::ranges::transform(followed, std::back_inserter(part.cells),
                           [&](Index j) { return (*row)[j]; });
    rows_.push_back(part.kept());
    for (Index k = 0; const Index j : followed) {
      columns_[j].cells.push_back(rows_.back().cells[k++]);
    }
    rows_.back().cells = std::vector<GridCell>();
  }
}

Profiles::Profiles(const Grid& table, char decimal, const UsualFormat& usual)
    : columns_(table.width) {
  gather(table);
  std::vector<Marks> marks;
  std::ranges::transform(columns_, std::back_inserter(marks), begin_profile);
  const bool shows_commas = std::ranges::count(marks, ',', &Marks::decimal) > 0;
  const bool shows_points = std::ranges::count(marks, '.', &Marks::decimal) > 0;
  const char shown = shows_commas == shows_points ? '\0' : shows_commas ? ',' : '.';
  double code = 0;
  for (Index j = 0; Profile & column : columns_) {
    if (const Marks& own = marks[j]; own.ambiguous_mark != 0) {
      const char mark = decimal != 0 ? decimal
                                     : likely_mark(column, own, shown, table.separator,
                                                   usual ? usual(j) : std::nullopt);
      if (mark == 0) {
        const Hint by_point{"decimal", "point"};
        const Hint by_comma{"decimal", "comma"};
        fail(table.row_word, " ", rows_[own.row].line, " has '", column.cells[own.row].text,
             "', whose mark could be for decimals or thousands; name the decimal mark with ",
             Hint{"decimal"},
             own.is_mixed ? Remedies{{own.ambiguous_mark == ',' ? by_point : by_comma}}
                          : Remedies{{by_comma, by_point}});
      }
      read_numbers(column, {mark, mark != own.ambiguous_mark, column.format.unit});
    } else if (own.decimal == 0 && shown == ',') { // a later row may have a fraction
      column.format.decimal = ',';
    }
    settle_type(column);
    column.gap_code = gap_code_in(column.numbers);
    code = code == 0 ? column.gap_code : code;
    ++j;
  }
  for (Profile& column : columns_) { // later rows may have it in other columns too
    const auto is_near = [&](double value) { return value < code / 2; };
    if (column.gap_code == 0 && std::ranges::none_of(column.numbers, is_near)) {
      column.gap_code = code;
    }
  }
}

Mat Profiles::some_rows(const Indices& columns) const {
  constexpr Index most_rows = 24;
  Index count = most_rows;
  for (const Index j : columns) {
    count = std::min(count, std::ssize(columns_[j].numbers));
  }
  return Mat::NullaryExpr(count, std::ssize(columns), [&](Index i, Index k) {
    const auto value = static_cast<float>(columns_[columns[k]].numbers[i]);
    return std::isfinite(value) ? value : 0;
  });
}

double offset_for(std::vector<double> numbers, Index width) {
  constexpr double fewest_steps = 1000; // of 32-bit numbers, from the least value to the greatest
  constexpr double rounding = 1e-13;    // of 64-bit ones
  constexpr double huge = 1e6;
  std::erase_if(numbers, [](double value) { return !std::isfinite(value); });
  if (numbers.size() < 2 || (width >= shortest_signal && std::abs(numbers[0]) < huge)) {
    return 0;
  }
  const auto [least, most] = std::ranges::minmax(numbers);
  const double size = std::abs(least);
  return most - least > rounding * size &&
                 most - least < fewest_steps * size * std::numeric_limits<float>::epsilon()
             ? least
             : 0;
}

} // namespace vicinal
