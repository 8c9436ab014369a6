#pragma once

#include "pipeline/kernel_view.hpp"

// The views for kernel models that several kinds share.
namespace vicinal {

/// The values as they are, with their level and units.
KernelView values_view(float prior);
/// The same under a Gaussian kernel, which can single out the middle one of three levels.
KernelView distances_view(float prior);
/// Each column over its deviation.
KernelView standardised_view(float prior);
/// Each row at unit length.
KernelView direction_view(float prior);
/// Where each value lies among its column's, under a Gaussian kernel. Neither a skewed column nor
/// an outlier sways it.
KernelView ranks_view(float prior, Index features);
/// The size of a sample, which signals and pictures otherwise lose.
KernelView level_view(float prior);
/// The patterns that occur anywhere in signals. One channel loses its own offset and gain, and
/// several lose those of the training samples.
KernelView patterns_view(float prior, Index channels, Index length);

} // namespace vicinal
