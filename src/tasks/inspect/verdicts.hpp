#pragma once

#include "base/message.hpp"
#include "vicinal/dataset.hpp"

#include <map>
#include <set>

namespace vicinal {

/// Says of labels whose words do not, which are of good samples. It may leave any open.
using Judge = std::function<std::map<std::string, bool>(const std::set<std::string>& labels)>;

/// "good" or "faulty" for each sample, by its label or else the name of its folder; empty for one
/// whose label is. Where nothing says either, all are good.
Labels verdicts_of(const TrainingSet& data, const Judge& judge, std::vector<Note>& notes);

} // namespace vicinal
