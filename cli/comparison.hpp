#pragma once

#include "flags.hpp"

// What `evaluate` found, and how it is shown.
namespace vicinal::cli {

/// Every method on the same splits.
struct Comparison {
  /// Training samples in each class, or 0 if the splits were made another way.
  Index per_class = 0;
  /// For each split, the sample or group that each tested row is.
  std::vector<Indices> units = {};
  /// The mean share of the samples that a split trains on.
  double trained_share = 0;
  /// For each method, a run for each split.
  std::vector<std::vector<Run>> runs = {};
};

/// Prints a table for each, or JSON. Unless `folder` is empty, writes one table of all there.
void show(const std::vector<Comparison>& comparisons, const Labels& methods,
          const std::string& title, bool json, const std::string& folder, const RunFlags& flags);

/// As `show`, for regressors.
void show_errors(const std::vector<Comparison>& comparisons, const Labels& methods,
                 const std::string& title, bool json, const std::string& folder,
                 const RunFlags& flags);

} // namespace vicinal::cli
