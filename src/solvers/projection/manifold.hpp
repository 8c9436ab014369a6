#pragma once

#include "numeric/blas.hpp"
#include "solvers/projection/graph.hpp"

namespace vicinal {

/// The coordinates of the samples, a row for each axis, from the most important down.
using Embedding = Spectrum<double>;

/// For each query, the weights of its neighbours that rebuild it best and sum to 1.
Codes barycentres(const MatRef& queries, const MatRef& anchors, const Neighbours& neighbours);

/// Classical scaling of squared distances. The values are the axes' squared lengths.
Embedding scaled_layout(const Mat& squared_distances);
/// The unit-length axes that the samples' barycentres keep best. The values are their costs.
Embedding locally_linear_layout(const MatRef& samples, Index neighbours);
/// The smoothest axes of the samples' graph. The values are those of its normalised Laplacian.
Embedding laplacian_layout(const MatRef& samples, Index neighbours);

} // namespace vicinal
