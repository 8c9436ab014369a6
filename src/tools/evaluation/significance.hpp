#pragma once

#include "tools/evaluation/evaluate.hpp"

namespace vicinal {

/// The two-sided p-value of the difference in accuracy between two methods' runs on the same
/// splits. `units` gives, for each split, the sample or group that each tested row is.
///
/// More splits of one data set train and test on the same samples again, so they are no fresh
/// evidence (Nadeau and Bengio 2003). Beside the variance between splits, which shrinks with their
/// number, there is that of the tested units and that of the samples that train, which do not. A
/// sample that favours a method in one role may in the other, so those two are taken to correlate
/// fully. Each split trains on `trained_share` of the samples.
double paired_p_value(const std::vector<Run>& one, const std::vector<Run>& other,
                      const std::vector<Indices>& units, double trained_share);

} // namespace vicinal
