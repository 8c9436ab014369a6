#pragma once

#include "model/folds.hpp"
#include "model/pipeline.hpp"

namespace vicinal {

/// Stratified folds of those rows, and only as many as hold out about `enough` samples.
std::vector<Split> validation_folds(const Classes& classes, const Indices& rows, Index enough,
                                    Random& random);

struct Tuned {
  Settings settings;
  std::optional<double> accuracy;
};

/// Walks the method's search stage by stage, by cross-validation on the training data. Options in
/// `given` stay as they are.
Tuned tune(const Method& method, const Settings& given, const Examples& examples, int seed);

} // namespace vicinal
