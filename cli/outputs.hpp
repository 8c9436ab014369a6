#pragma once

#include <string>
#include <vector>

namespace vicinal::cli {

/// What a subcommand writes.
enum class Output {
  plan,
  model,
  predictions,
  mixtures,
  map,
  suspects,
  comparison,
  suggestions,
  codes,
  repairs,
  errors,
  report
};

/// Refuses, before work is spent, a path that cannot be written, is one of the inputs, or holds
/// anything but an earlier output of the same kind. An empty path stands for standard output.
void check_output(const std::string& path, Output kind, const std::vector<std::string>& inputs);

/// Runs `check_output` on each file of an experiment's outcome.
void check_outcome(const std::string& folder, const std::string& name,
                   const std::vector<std::string>& inputs);

/// Where the errors go that `repair` took out of that file or folder.
std::string errors_beside(const std::string& path);

} // namespace vicinal::cli
