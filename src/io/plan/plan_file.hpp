#pragma once

#include "io/plan/plan.hpp"
#include "vicinal/read.hpp"

namespace vicinal {

/// A plan for each path that is read, and what holds for the samples of them all.
struct PlanFile {
  std::vector<Plan> plans = {};
  /// The value of white in pictures of over 8 bits, or of all the light in spectra. The samples
  /// settle it once, unless it is set.
  std::optional<double> full_scale = {};
  /// What the samples' names share if they are replicates.
  std::string group_pattern = {};
};

/// Also holds those of the options that bear on the values, such as `units` and `resize`.
std::string plan_json(const PlanFile& file, const ReadOptions& options);
/// Sets those options, unless they are set already.
PlanFile read_plan(const fs::path& path, ReadOptions& options);

bool is_plan(std::string_view start);

} // namespace vicinal
