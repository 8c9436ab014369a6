#pragma once

#include "base/message.hpp"
#include "vicinal/dataset.hpp"

#include <map>
#include <set>

namespace vicinal {

/// Whether the words say good, or faulty. "0.normal", "ok_front" and "no defect" all say good. A
/// text that must say so `alone` may have no other word.
std::optional<bool> says_good(const std::string& text, bool alone);

/// Says of labels whose words do not, which are of good samples. It may leave any open.
using Judge = std::function<std::map<std::string, bool>(const std::set<std::string>& labels)>;

/// "good" or "faulty" for each sample, by its label or else the name of its folder; empty for one
/// whose label is. Where nothing says either, all are good, or of two words it is an error.
Labels verdicts_of(const TrainingSet& data, const Judge& judge, std::vector<Note>& notes);

} // namespace vicinal
