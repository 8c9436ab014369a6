#pragma once

#include "pipeline/view.hpp"

// The views for kernel ridge regression that several kinds share.
namespace vicinal {

/// A kernel ridge view of the rows that `describe` makes of whole samples. Such views keep what a
/// method's own views discard.
View ridge_view(const std::string& name, float prior,
                const std::function<Mat(const Mat&)>& describe, Kernel kernel = {},
                Use use = Use::both);
/// A copy of the view for another use.
View used_for(Use use, View view);

/// The values as they are, with their level and units.
View values_view(float prior);
/// The values under a Gaussian kernel, which can single out the middle one of three levels.
View distances_view(float prior);
/// Each column over its deviation.
View standardised_view(float prior);
/// Each row at unit length.
View direction_view(float prior);
/// Where each value lies among its column's, under a Gaussian kernel. Neither a skewed column nor
/// an outlier sways it. For quantities it also sees how far a sample lies past all the others.
View ranks_view(float prior, Index features, Use use = Use::classes);
/// The size of a sample, which signals and pictures otherwise lose.
View level_view(float prior);
/// The patterns that occur anywhere in signals. One channel loses its own offset and gain, and
/// several lose those of the training samples.
View patterns_view(float prior, Index channels, Index length);

} // namespace vicinal
