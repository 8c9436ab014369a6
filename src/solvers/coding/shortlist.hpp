#pragma once

#include "numeric/neighbours.hpp"

namespace vicinal {

struct Locality {
  float weight; // λ, as a share of the mean squared distance to the shortlist
  float sigma;
};

/// Because the weights sum to 1, y - x D = -x C for the offsets C, and x ∝ 1 (C Cᵀ + λ diag l²)⁻¹.
Row affine_weights(const MatRef& offsets, const Row& penalties, float weight);

/// Locality-constrained linear coding of each sample y over its shortlist of atoms:
///
///     min ‖y - x D - e‖² + λ ‖l ⊙ x‖²   such that  Σ x = 1
///
/// The error e is free on the values that `suspect` marks, and zero elsewhere. Those values of
/// `samples` should hold a first guess. The squared `atom_distances`, if given, only save time.
/// `residuals`, if given, gets each ‖y - x D - e‖.
Codes shortlist_codes(const MatRef& samples, const MatRef& atoms, const Neighbours& shortlists,
                      Locality locality, const Mask& suspect = {},
                      const Mat* atom_distances = nullptr, Row* residuals = nullptr);

/// x D, for each code x.
Mat decoded(const Codes& codes, const Mat& atoms);

} // namespace vicinal
