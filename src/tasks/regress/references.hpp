#pragma once

#include "numeric/classes.hpp"
#include "vicinal/dataset.hpp"

// Reference values have a row for each sample and a column for each target, with NaN for gaps.
namespace vicinal {

/// The numbers that the labels spell. Throws unless each sample has a value for one of the
/// `targets`.
Mat reference_values(const TrainingSet& data, Index targets);
/// How many values the labels spell for each sample.
Index count_targets(const Labels& labels);
/// The label that spells those values.
std::string label_of(const Row& values);

/// The rows that have a value for that target.
Indices known_rows(const Mat& values, Index target);

/// Joins the groups of samples with equal values, if those are often each other's nearest, as the
/// replicates of a specimen are. Returns how many groups fewer that makes.
Index join_replicates(const MatRef& samples, const Mat& values, Classes& classes);

} // namespace vicinal
