#pragma once

#include "pipeline/json.hpp"
#include "tools/evaluation/evaluate.hpp"
#include "tools/experiments/outcome.hpp"

#include <filesystem>

// Runs the experiments that experiments.json declares. docs/architecture.md describes its fields.
namespace vicinal {

const Json& experiment_catalogue();

struct Protocol {
  std::filesystem::path data;
  std::filesystem::path output;
  /// One split, 200 test samples, no tuning, and few sweeps of Algorithm 2.4.
  bool quick = false;
  static constexpr int quick_sweeps = 5;
  int most_repeats = 10;
  int seed = 0;
  /// Makes the context of a run, given its description.
  std::function<Context(const std::string&)> context;
};

/// Each finished run is kept in the output folder, and is not made again.
Outcome run_experiment(const Json& experiment, const Protocol& protocol);

/// A column's data and its splits. Nothing if the file is absent.
struct Condition {
  Dataset data;
  std::vector<Split> splits;
};
std::optional<Condition> load_condition(const Json& column, int repeats, const Protocol& protocol);

} // namespace vicinal
