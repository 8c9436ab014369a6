#include "base/number.hpp"

#include <charconv>
#include <clocale>
#include <cstdlib>
#include <string>

#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace vicinal {

std::optional<double> read_real(std::string_view text) {
#ifdef __cpp_lib_to_chars
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
#else // libc++ has no from_chars for reals, and strtod also takes blanks, a plus and hexadecimal
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string whole(text);
  char* end = nullptr;
  const double value = strtod_l(whole.c_str(), &end, plain);
  return !whole.empty() && end == whole.c_str() + whole.size() && whole[0] != '+' &&
                 whole.find_first_of(" \t\r\nxX") == std::string::npos
             ? std::optional(value)
             : std::nullopt;
#endif
}

} // namespace vicinal
