#pragma once

#include "io/plan/plan.hpp"

#include <map>

// Samples of one specimen, which a test must keep on one side.
namespace vicinal {

/// The samples' ids under one heading, and the label of each, which may be empty.
struct Specimens {
  Labels ids = {};
  Labels labels = {};

  /// Profiles may have seen more of one column than of the other.
  void add(const Labels& more_ids, const Labels& more_labels);
  /// Whether there are several labels, and each id has only one.
  [[nodiscard]] bool tell_labels() const;
};

/// Whether ids repeat with their labels, and are enough to hold some out.
bool are_replicates(const Specimens& specimens, bool are_classes);

} // namespace vicinal
