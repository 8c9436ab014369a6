#pragma once

#include "base/message.hpp"
#include "vicinal/dataset.hpp"

namespace vicinal {

/// "good" or "faulty" for each sample, by its label or else the name of its folder; empty for one
/// whose label is. Where nothing says either, all are good.
Labels verdicts_of(const TrainingSet& data, std::vector<Note>& notes);

} // namespace vicinal
