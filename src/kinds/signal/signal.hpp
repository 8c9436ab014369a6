#pragma once

#include "kinds/kind.hpp"

namespace vicinal {

/// The training signals without the gross errors that their classmates show them to have.
Mat repaired_training_signals(Mat samples, const Classes& classes);
/// The deviation, in points, of a Gaussian that is about as wide as the signals' peaks; or what
/// `known` holds of it.
float find_peak_width(const Mat& samples, const State& known);
std::shared_ptr<const FittedKind> fitted_signals(const State& kept, Index points);

/// Whether the rows are curves: each value is much like the next, as in no table or embedding.
std::optional<Odds> odds_of_signals(const MatRef& samples);

} // namespace vicinal
