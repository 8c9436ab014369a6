#include "base/number.hpp"

#include <array>
#include <charconv>
#include <clocale>
#include <cstdint>
#include <cstdlib>
#include <string>

#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace vicinal {

namespace {

/// Clinger's fast path: up to 15 digits and their power of ten are exact, so the quotient is
/// rounded rightly. NaN for any other text.
double short_decimal(std::string_view text) {
  static constexpr std::array powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  static constexpr std::array signs{1.0, -1.0}; // since a branch would often be mispredicted
  if (text.empty() || text.size() > powers.size() || text.back() < '0') {
    return NAN;
  }
  const auto minus = static_cast<std::size_t>(text[0] == '-');
  text.remove_prefix(minus);
  std::int64_t whole = 0;
  const auto add_digits = [&] {
    const std::size_t size = text.size();
    for (; !text.empty() && static_cast<unsigned char>(text[0] - '0') < 10; text.remove_prefix(1)) {
      whole = 10 * whole + (text[0] - '0');
    }
    return size - text.size();
  };
  add_digits();
  text.remove_prefix(text.starts_with('.') ? 1 : 0);
  const double power = powers[add_digits()];
  return text.empty() ? signs[minus] * static_cast<double>(whole) / power : NAN;
}

} // namespace

double real_or_nan(std::string_view text) {
  if (const double value = short_decimal(text); !std::isnan(value)) {
    return value;
  }

#ifdef __cpp_lib_to_chars
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? value : NAN;
#else // libc++ has no from_chars for reals, and strtod also takes blanks, a plus and hexadecimal
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string whole(text);
  char* end = nullptr;
  const double value = strtod_l(whole.c_str(), &end, plain);
  return !whole.empty() && end == whole.c_str() + whole.size() && whole[0] != '+' &&
                 whole.find_first_of(" \t\r\nxX") == std::string::npos
             ? value
             : NAN;
#endif
}

std::string with_digits(double value, int digits) {
  std::array<char, 400> text{};
  const auto format = digits < 0 ? std::chars_format::general : std::chars_format::fixed;
  return {text.data(),
          std::to_chars(text.begin(), text.end(), value, format, std::abs(digits)).ptr};
}

} // namespace vicinal
