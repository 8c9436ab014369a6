#pragma once

#include "numeric/random.hpp"

namespace vicinal {

/// Places the points in a plane so that neighbours stay together, as LargeVis and UMAP do.
/// Distances between the clusters mean little.
Mat plane_layout(const MatRef& points, Random random);

} // namespace vicinal
