#pragma once

#include <optional>
#include <string_view>

namespace vicinal {

/// Nothing unless the whole text is one number, with a decimal point whatever the locale.
std::optional<double> read_real(std::string_view text);

} // namespace vicinal
