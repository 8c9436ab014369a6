#pragma once

#include "tools/evaluation/evaluate.hpp"

namespace vicinal {

/// The two-sided p-value of the difference in accuracy between two methods' runs on the same
/// splits. `units` gives, for each split, the sample or group that each tested row is.
///
/// More splits of one data set test the same samples again, so they are no fresh evidence. The
/// variance of the difference thus has two parts: that between splits, which shrinks with their
/// number, and that between the units, which does not.
double paired_p_value(const std::vector<Run>& one, const std::vector<Run>& other,
                      const std::vector<Indices>& units);

} // namespace vicinal
