#pragma once

#include "pipeline/estimator.hpp"
#include "pipeline/selection/folds.hpp"

namespace vicinal {

/// The rows to tune on. Large data gives an equal share of each class, but no fewer than 4 rows.
Indices tuning_rows(const Classes& classes, Random& random);

/// Up to `most` stratified folds of those rows, but only as many as hold out `enough` samples.
std::vector<Split> validation_folds(const Classes& classes, const Indices& rows, Index most,
                                    Random& random, Index enough);

/// How many held-out samples tell two fits apart. Where several views vote, less hangs on each.
Index enough_to_compare(Index classes, bool of_several_views);

struct Tuned {
  /// The candidates that won.
  Settings settings = {};
  /// The options of all candidates that were compared.
  Settings compared = {};
  std::optional<double> accuracy = {};
  /// What turns their held-out scores into probabilities.
  std::optional<float> inverse_temperature = {};
  /// How much of that accuracy is only that the winner was picked on the same samples.
  double optimism = 0;
};

/// Walks the preset's search, or else the method's, stage by stage, by cross-validation on the
/// training data. Options in `given` stay as they are.
Tuned tune(const Method& method, const Settings& given, const Preset& preset,
           const Examples& examples, int seed, bool of_several_views);

} // namespace vicinal
