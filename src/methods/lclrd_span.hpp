#pragma once

#include "pipeline/expert.hpp"

// LC-LRD in closed form. One Gram matrix gives three models of a view: the paper's coder; a linear
// ridge, whose scores are the coder's discriminant space; and a Gaussian ridge. Each knows its
// left-out answers, so there are no folds.
namespace vicinal {

/// Whether the closed form can obey those options, and is the quicker way for so many samples.
bool suits_span(const Settings& given, Index samples);

/// The samples' own values are repaired first, if their left-out residuals are large and that
/// helps.
Candidate fit_span(const View& view, const Choices& given, const Examples& examples);

/// Whether the state is that of such an expert.
inline bool is_span(const State& state) { return state.has("shares"); }
/// Throws unless the state is sound. The samples' own values have an `estimator`, which repairs.
std::shared_ptr<const Expert> span_expert(const Settings& settings, const DataStats& stats,
                                          const State& state,
                                          std::optional<FittedEstimator> estimator);

} // namespace vicinal
