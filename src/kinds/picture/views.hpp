#pragma once

#include "pipeline/fitted_kind.hpp"

namespace vicinal {

struct EdgeScale {
  /// A larger picture is first shrunk to about this many.
  Index pixels;
  /// The side of a cell, and the blur before the gradient, in those pixels.
  float cell;
  float smoothing = 0;
  float prior;
};

/// How LC-LRD is fitted to pixels, and to what describes them.
std::map<std::string, Preset> pixel_presets();
std::map<std::string, Preset> descriptor_presets();

/// The edges of the brightness above `black`.
View edge_view(const char* name, const ImageShape& shape, float black, const EdgeScale& scale);

/// The fine and the coarse edges in each quarter of the picture.
View texture_view(const ImageShape& shape, float black);

/// How much there is of each of 125 colours.
View colour_view(const ImageShape& shape, float black, float white);

} // namespace vicinal
