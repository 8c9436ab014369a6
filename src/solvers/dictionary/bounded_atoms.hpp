#pragma once

#include "numeric/matrix.hpp"

namespace vicinal {

/// Lowers tr(Dᵀ F D) / 2 - tr(Dᵀ E) over atoms of length at most 1, an atom at a time.
/// F = XᵀX and E = XᵀY make that ‖Y - X D‖² / 2.
void descend_atoms(Mat& atoms, const Mat& f, const Mat& e, int sweeps);

} // namespace vicinal
