#pragma once

#include "pipeline/json.hpp"
#include "pipeline/state.hpp"

namespace vicinal {

inline constexpr int current_format = 7;

/// Brings a model's description and arrays to the current format.
void upgrade(Json& description, State& state, int format);

class Task;
/// Gives a classifier the answers of release 0.4, which its calibration may still need.
void restore_released_answers(Task& task);

} // namespace vicinal
