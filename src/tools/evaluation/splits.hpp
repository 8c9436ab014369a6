#pragma once

#include "numeric/classes.hpp"
#include "vicinal/dataset.hpp"

// Splitting a data set for a test, and joining other samples to it.
namespace vicinal {

/// The data's classes, with the groups that it names. Quantities are all of one.
Classes classes_of(const Dataset& data, bool quantities = false);

/// As `classes_of`, but duplicates and near duplicates share a group, so that no split parts them.
/// For a split `into_folds`, the stretches of a log are groups too.
Classes classes_to_split(const Dataset& data, const std::string& shape, bool into_folds = false);

/// Throws if the split has nothing to test, or has one of the `groups` on both sides.
void check_split(const Split& split, const Labels& groups);

/// Random splits with that many training samples in each class.
std::vector<Split> splits_per_class(const Classes& classes, Index per_class, int repeats, int seed);
std::vector<Split> splits_by_folds(const Classes& classes, Index folds, int repeats, int seed);

/// Drops the other rows, and the split.
void keep_rows(Dataset& data, const Indices& rows);

/// Returns how many rows were dropped.
Index drop_unlabelled(Dataset& data);

/// Adds the test samples after the others, and makes that the data's split.
void append_test_set(Dataset& data, const Dataset& test);

/// Adds the pool's samples after the others, each in a group of its own. They have no labels,
/// unless `with_labels`.
void append_pool(Dataset& data, const Dataset& pool, bool with_labels);

} // namespace vicinal
