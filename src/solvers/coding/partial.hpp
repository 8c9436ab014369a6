#pragma once

#include "numeric/matrix.hpp"

namespace vicinal {

/// A sample as the atoms rebuild it from the part that is `known` (1, and 0 elsewhere). The sample
/// and the atoms are compared by their directions on that part, so a gap costs them no length.
Row rebuilt_from_part(const Row& sample, const Row& known, const MatRef& atoms,
                      const Indices& shortlist);

/// Between each sample and each atom, on the places where the sample is not NaN. Where none is, the
/// atoms must be of unit length.
Mat partial_cosines(const Mat& samples, const MatRef& atoms);

/// The `count` atoms with the largest cosines.
Indices most_alike(const Row& cosines, Index count);

/// The samples with their NaNs rebuilt from the rest.
Mat completed(const MatRef& samples, const Mat& atoms);

} // namespace vicinal
