#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

namespace vicinal {

/// Nothing unless the whole text is one number, with a decimal point whatever the locale.
double real_or_nan(std::string_view text);

/// As `real_or_nan`, but gives nothing in place of NaN.
inline std::optional<double> read_real(std::string_view text) {
  const double value = real_or_nan(text);
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

/// With so many digits after the point, or in all if that is negative.
std::string with_digits(double value, int digits);

} // namespace vicinal
