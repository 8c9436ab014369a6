#pragma once

#include "kinds/kind.hpp"

#include <array>

namespace vicinal {

extern const KindEntry recording_entry, channels_entry, picture_entry, signal_entry, flat_entry;

/// The first that claims the samples has them.
inline constexpr std::array all_kinds{&recording_entry, &channels_entry, &picture_entry,
                                      &signal_entry, &flat_entry};

} // namespace vicinal
