#pragma once

#include "tasks/prepare.hpp"

// Enrolling, correcting and removing samples, for every task.
namespace vicinal {

/// What a task is to learn anew. It has its new classes and its new ledger already.
struct Revision {
  /// The samples that it holds and that stay, and then the new ones, as a fit would get them.
  Prepared all;
  /// How many of those are new.
  Index added = 0;
  /// The new number of each class that it had, or -1.
  Indices renumbering = {};
  /// Whether single samples have gone, or have another label now.
  bool takes_back = false;
};

/// A sample that the task has already is passed over, or corrected if it has another label now.
void enroll(Task& task, const TrainingSet& data);
/// Each name is that of a class, or else one of `sample_names`.
void remove(Task& task, const Labels& names);

/// A distinct name for each sample that the task holds.
Labels sample_names(const Prepared& held);

} // namespace vicinal
