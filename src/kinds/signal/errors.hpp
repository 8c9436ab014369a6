#pragma once

#include "solvers/coding/robust_fit.hpp"

namespace vicinal {

/// Errors of a signal come in runs. Its nuisances are a baseline, a gain along the axis, a small
/// shift or stretch, and another resolution.
ErrorModel signal_errors(Index points);

/// The signal with its errors taken from the fit, bent to meet the sound values on both sides.
/// Errors under `least`, a share of the fit's range, stay.
Row without_errors(const Row& signal, const Row& fit, const Row& weights, float least = 0);

/// The `repaired` signal, but as it was `given` wherever it has a band that one of its classmates
/// has too, at any height. Their peaks are about so wide.
Row with_own_bands(const Row& given, Row repaired, const Mat& classmates, float peak_width);

} // namespace vicinal
