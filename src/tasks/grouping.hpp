#pragma once

#include "tasks/prepare.hpp"

// Samples that would vouch for each other in a test are held out together. These find such groups
// where the user has named none.
namespace vicinal {

/// Joins the groups of duplicates, and of repeated shots of one specimen. Returns how many groups
/// fewer that makes. The last columns may be `indicators` of categories.
Index join_alike(const Kind& kind, const MatRef& samples, Classes& classes, Index indicators = 0);
/// Makes groups of a table's stretches if it is a log, and returns how many. The `numbers` are
/// those to learn, if any.
Index group_log(const Kind& kind, const Schema& schema, const MatRef& samples, const Mat& numbers,
                Classes& classes);
std::string log_remark(Index stretches);

/// Calls `join_alike` for a task, and notes what it found.
void group_duplicates(Task& task, const MatRef& samples, Classes& classes);
/// Calls both `join_alike` and `group_log` for a task's new set of labelled samples.
void group_alike(Task& task, Prepared& data);

} // namespace vicinal
