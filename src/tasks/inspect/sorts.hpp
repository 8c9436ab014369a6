#pragma once

#include "tasks/task.hpp"

namespace vicinal {

/// The rows of each sort, by the samples' `sorts`. One with too few to show what is usual joins the
/// largest.
std::vector<Indices> by_sort(const Prepared& data, const Indices& rows, Index fewest);

/// The rows in one lot, or in several if they form large clusters far apart, as two products do.
std::vector<Indices> by_cluster(const Examples& examples, const Indices& rows, const Row& units);

/// The number of groups among the rows.
Index count_parts(const Classes& classes, const Indices& rows);

} // namespace vicinal
