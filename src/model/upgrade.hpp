#pragma once

#include "pipeline/json.hpp"
#include "pipeline/state.hpp"

namespace vicinal {

inline constexpr int current_format = 7;

/// Brings a model's description and arrays to the current format.
void upgrade(Json& description, State& state, int format);

} // namespace vicinal
