#pragma once

#include "numeric/classes.hpp"
#include "numeric/random.hpp"
#include "vicinal/dataset.hpp"

namespace vicinal {

/// Deals each class's groups round the folds. A class's only group is never held out, so that every
/// class is in every training part. Folds with nothing to test are dropped.
std::vector<Split> stratified_folds(const Classes& classes, const Indices& rows, Index count,
                                    Random& random);

/// Folds that each hold out whole classes. There are none for two classes.
std::vector<Split> stranger_folds(const Classes& classes, const Indices& rows, Index count);

/// The rows whose class would still be known without their group.
Indices testable_rows(const Classes& classes);

/// The folds' test rows in turn.
Indices tested_rows(const std::vector<Split>& folds);

/// Up to `per_class` random rows of each class for training, from as few groups as will do, and the
/// other groups for testing.
Split random_split(const Classes& classes, Index per_class, Random& random);

} // namespace vicinal
