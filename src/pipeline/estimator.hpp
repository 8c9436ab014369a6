#pragma once

#include "pipeline/method.hpp"
#include "pipeline/preprocessing.hpp"

namespace vicinal {

/// Borrowed rows, of which a fit may use some.
struct Examples {
  MatRef samples;
  Classes classes;
  bool repairable = true;
  /// A plausible variation of each sample, or no rows.
  Mat augmented = {};
  /// Empty if they have only their numbers.
  Labels names = {};
  /// If only some have a variation: which they are.
  Indices augmented_rows = {};

  [[nodiscard]] std::string name_of(Index row) const {
    return names.empty() ? std::to_string(row + 1) : names[row];
  }
};

DataStats stats_of(const Examples& examples, const Indices& rows);

/// The part of a pipeline that takes one view's rows: preprocessing, then a fitted method.
class FittedEstimator {
public:
  /// Only `features` and `classes` of the statistics count.
  FittedEstimator(const Method& method, Settings settings, const DataStats& stats, State state);

  /// Fits on those rows. A `cache` that has served the same rows lends what is still valid.
  static FittedEstimator fit(const Method& method, const Choices& choices, const Examples& examples,
                             const Indices& rows, Cache* cache = nullptr);

  /// With these examples added. `renumbering` gives each old class its new number, or -1.
  /// The `support` lends its variations.
  [[nodiscard]] FittedEstimator enroll(const Examples& added, const Indices& renumbering,
                                       const Examples& support) const;

  /// Throws unless the predictor is one.
  [[nodiscard]] const Recogniser& recogniser() const;

  const Method* method;
  Settings settings;
  Index features;
  State state;
  Preprocessing preprocessing;
  std::shared_ptr<const Predictor> predictor;
  std::vector<SolverReport> solvers;
};

} // namespace vicinal
