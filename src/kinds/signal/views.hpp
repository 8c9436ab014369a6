#pragma once

#include "pipeline/view.hpp"

namespace vicinal {

/// The values, and descriptions of them that ignore baseline, offset and gain.
std::vector<View> signal_views(Index features, float peak_width);

} // namespace vicinal
