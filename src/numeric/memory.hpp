#pragma once

#include <string_view>

namespace vicinal {

/// Refuses work that needs more memory than this process may have, before any of it is taken.
void require_memory(double bytes, std::string_view work, std::string_view advice);

} // namespace vicinal
