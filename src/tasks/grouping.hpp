#pragma once

#include "tasks/prepare.hpp"

// Samples that would vouch for each other in a test are held out together. These find such groups
// where the user has named none.
namespace vicinal {

/// What to look for besides duplicates.
struct GroupSearch {
  /// Repeated shots of one specimen, and a log's stretches of time.
  bool shots;
  bool log;
  /// How many of the last columns stand for categories.
  Index indicators = 0;
};

std::string log_remark(Index stretches);

/// Adds to the groups of the `classes`, and says what it found. The `numbers` are those to learn,
/// if any.
std::vector<Message> find_groups(const Kind& kind, const Schema& schema, const MatRef& samples,
                                 const Mat& numbers, const GroupSearch& search, Classes& classes);

/// Finds the groups among the labelled ones of a task's new samples, and notes them.
void group_alike(Task& task, Prepared& data);

} // namespace vicinal
