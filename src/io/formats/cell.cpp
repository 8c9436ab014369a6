#include "io/formats/cell.hpp"

#include "base/number.hpp"
#include "io/formats/array.hpp"
#include "io/formats/files.hpp"

#include <algorithm>
#include <set>

namespace vicinal {
namespace {

constexpr std::string_view decimal_digits = "0123456789";
constexpr std::string_view typeset_minus = "\xE2\x88\x92";
constexpr std::size_t longest_number = 64;

/// Without its marks for thousands, if they stand where they should. India's groups have 2 digits.
std::optional<double> grouped_number(std::string_view text, char decimal) {
  std::size_t at = text.find_first_of(decimal_digits);
  if (at > typeset_minus.size() || text[at] == '0' || text.size() > longest_number) {
    return {};
  }
  std::string plain(text.substr(0, at));
  for (bool is_first = true;; is_first = false) {
    const std::size_t end = std::min(text.find_first_not_of(decimal_digits, at), text.size());
    const std::size_t size = end - at;
    plain += text.substr(at, size);
    if (end == text.size() || text[end] == decimal) {
      return size == 3 ? parse_number(plain.append(text.substr(end)), decimal) : std::nullopt;
    }
    at = text.find_first_of(decimal_digits, end);
    static const std::set<std::string_view> marks{
        ",", ".", "'", " ", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99"};
    const std::string_view mark = text.substr(end, at - end);
    const std::size_t fewest = is_first ? 1 : mark == "," ? 2 : 3;
    if (size < fewest || size > 3 || at == std::string_view::npos || !marks.contains(mark)) {
      return {};
    }
  }
}

} // namespace

std::string GridCell::spelled() const {
  return !text.empty() ? std::string(text) : std::isinf(number) ? "inf" : number_label(number);
}

double GridCell::value(bool grouping_first) const {
  if (text.empty()) {
    return number;
  }
  if (const double plain = real_or_nan(text); !std::isnan(plain)) {
    return plain;
  }
  auto found = grouping_first ? grouped_number(text, '.') : std::nullopt;
  found = found ? found : any_number(text);
  found = found ? found : grouped_number(text, '.');
  return found ? *found : grouped_number(text, ',').value_or(NAN);
}

bool GridCell::is_word() const { return !text.empty() && !is_numeral() && !means_missing(text); }

std::string GridCell::label(char decimal) const {
  return text.empty()                         ? spelled()
         : means_no_label(text) && !is_quoted ? ""
                                              : text_label(text, decimal);
}

double NumberFormat::operator()(const GridCell& cell) const {
  if (cell.text.empty()) {
    return cell.number;
  }
  if (const double value = decimal == '.' ? real_or_nan(cell.text) : NAN; !std::isnan(value)) {
    return value;
  }
  std::string_view digits = cell.text;
  if (!unit.empty() && lower_case(std::string(split_unit(digits).second)) == unit) {
    digits = split_unit(digits).first;
  }
  const auto plain = parse_number(digits, decimal);
  if (const auto number = plain || !grouped ? plain : grouped_number(digits, decimal)) {
    return *number;
  }
  // Accountants' negative numbers, (1.5) and 1.5-.
  if (const bool is_enclosed = digits.starts_with('(') && digits.ends_with(')');
      digits.size() > 1 && digits.size() < longest_number &&
      (is_enclosed || digits.ends_with('-'))) {
    const double size =
        (*this)({digits.substr(is_enclosed ? 1 : 0, digits.size() - (is_enclosed ? 2 : 1))});
    return size > 0 ? -size : NAN;
  }
  // As a data frame has them.
  const std::string word = digits.size() <= 5 ? lower_case(std::string(digits)) : "";
  return word == "true" ? 1 : word == "false" ? 0 : NAN;
}

std::string_view trimmed(std::string_view text) {
  if (!text.empty() && text.front() > ' ' && text.front() < '\x7F' && text.back() > ' ' &&
      text.back() < '\x7F') {
    return text;
  }
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : {" ", "\t", "\xC2\xA0"}) {
      text.remove_prefix(text.starts_with(blank) ? blank.size() : 0);
      text.remove_suffix(text.ends_with(blank) ? blank.size() : 0);
    }
  }
  return text;
}

std::optional<double> parse_number(std::string_view text, char decimal) {
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  if (decimal == '.') {
    if (const auto value = read_real(text)) {
      return value;
    }
  }
  const std::size_t minus = text.find(typeset_minus);
  if (text.size() > longest_number || (decimal == '.' && minus == std::string_view::npos) ||
      (decimal == ',' && (text.find('.') != std::string_view::npos || text.ends_with(',')))) {
    return {};
  }
  std::string plain(text);
  std::ranges::replace(plain, decimal, '.');
  return parse_number(minus < plain.size() ? plain.replace(minus, typeset_minus.size(), "-")
                                           : plain);
}

std::optional<double> any_number(std::string_view text) {
  const auto pointed = parse_number(text);
  return pointed || text.find(',') == std::string_view::npos ? pointed : parse_number(text, ',');
}

std::pair<std::string_view, std::string_view> split_unit(std::string_view text) {
  for (const std::string_view currency : {"$", "€", "£", "¥", "₹", "R$", "Rs."}) {
    if (text.starts_with(currency)) {
      return {trimmed(text.substr(currency.size())), currency};
    }
  }
  const std::size_t end = std::min(text.find_first_not_of("+-0123456789.,' "), text.size());
  return {trimmed(text.substr(0, end)), trimmed(text.substr(end))};
}

bool means_missing(std::string_view text) {
  constexpr std::size_t longest = 8;
  static const std::set<std::string> words{
      "",       "na",  "n/a", "#n/a", "<na>", "nan",     "-nan",    "null",  "none",
      "?",      "-",   "--",  "---",  ".",    "#value!", "#div/0!", "#ref!", "#num!",
      "#name?", "\\n", "–",   "—",    "n.a.", "#na",     "missing"};
  return text.size() <= longest && words.contains(lower_case(std::string(text)));
}

bool means_no_label(std::string_view text) {
  static const std::set<std::string_view> words{"",    "NA",  "N/A", "n/a",  "#N/A", "#NA", "<NA>",
                                                "NaN", "nan", "NAN", "NULL", "null", "?",   "\\N"};
  // Saving a file with semicolons as one with commas pads its last cells with those.
  return words.contains(text) || text.find_first_not_of(',') == std::string_view::npos;
}

std::string text_label(std::string_view text, char decimal) {
  constexpr double exact_below = 0x1p53;
  const std::size_t point = text.find(decimal);
  const auto value = point != std::string::npos ? parse_number(text, decimal) : std::nullopt;
  if (!value || *value != std::floor(*value)) {
    return std::string(text);
  }
  const bool ends_in_zeros = text.find_first_not_of('0', point + 1) == std::string::npos;
  return std::abs(*value) < exact_below ? number_label(*value)
                                        : std::string(ends_in_zeros ? text.substr(0, point) : text);
}

bool looks_like_formula(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return !text.empty() &&
         (first == text.find_first_of("=+-@") || text[0] == '\t' || text[0] == '\r');
}

} // namespace vicinal
