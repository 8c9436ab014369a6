#pragma once

#include "kinds/kind.hpp"

#include <array>

namespace vicinal {

extern const KindEntry channels_entry, picture_entry, signal_entry, flat_entry;

/// The first that claims the samples has them.
inline constexpr std::array all_kinds{&channels_entry, &picture_entry, &signal_entry, &flat_entry};

} // namespace vicinal
