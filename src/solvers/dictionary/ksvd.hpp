#pragma once

#include "numeric/matrix.hpp"

namespace vicinal {

/// Rounds of K-SVD (Aharon, Elad and Bruckstein 2006) from these atoms: code by pursuit, then fit
/// each atom and its weights to what the others leave. Atoms end at unit length.
Mat ksvd(const MatRef& samples, Mat atoms, Index nonzeros, int rounds);

} // namespace vicinal
