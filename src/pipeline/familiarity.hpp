#pragma once

#include "pipeline/ensemble.hpp"

// How much a sample is like the training samples, for every kind and for both tasks.
namespace vicinal {

/// For a classifier with those `scores`, a row for each sample that grows as it gets stranger: the
/// logarithms of the experts' residuals and of their gaps, and the scores' distance from a class's.
Mat novelty_measures(const Inference& inference, const Mat& scores, float usual_lead);

/// The median of each measure over some known samples, and below it their deviations over the
/// measures' weights.
Mat novelty_standards(const Mat& measures);

/// From 0 to 1: the logistic function of minus the sum of the measures' z-scores.
Row familiarity_of(const Mat& measures, const Mat& standards);

} // namespace vicinal
