#pragma once

#include "solvers/coding/robust_fit.hpp"

namespace vicinal {

/// Errors of a signal come in runs. Its nuisances are a baseline, a gain along the axis, a small
/// shift or stretch, and another resolution.
ErrorModel signal_errors(Index points);

/// The signal with its errors taken from the fit, bent to meet the sound values on both sides.
/// Errors under `least`, a share of the fit's range, stay.
Row without_errors(const Row& signal, const Row& fit, const Row& weights, float least = 0);

} // namespace vicinal
