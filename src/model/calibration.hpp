#pragma once

#include "model/pipeline.hpp"

namespace vicinal {

/// Refits on folds of the training data, and adds to the state what the held-out samples show:
/// "sharpness", which turns scores into probabilities, and their "familiarities", in order.
void calibrate(Pipeline& pipeline, const Examples& examples);

/// For each of the folds' test rows in turn, step(fold's pipeline, preprocessed batch).
Mat held_out(const Method& method, const Settings& settings, const Examples& examples,
             const std::vector<Split>& folds,
             const std::function<Mat(const Pipeline&, const Mat&)>& step);

} // namespace vicinal
