#pragma once

#include "pipeline/fitted_kind.hpp"

namespace vicinal {

/// The values, and descriptions of them that ignore baseline, offset and gain.
std::vector<View> signal_views(Index features, float peak_width);

} // namespace vicinal
