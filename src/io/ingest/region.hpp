#pragma once

#include "io/formats/picture.hpp"
#include "numeric/plane.hpp"
#include "vicinal/read.hpp"

// The part of each picture that a model looks at.
namespace vicinal {

inline bool asks_for_region(const ReadOptions& options) {
  return !options.region.empty() || !options.mask.empty() || options.mask_values.rows > 0;
}

/// What the options `region` and `mask` ask for, of pictures of that size.
class AskedRegion {
public:
  AskedRegion(const ReadOptions& options, const ImageShape& picture);
  /// With the mask at that size.
  [[nodiscard]] Region region(const ImageShape& size) const;

  Region box;

private:
  Plane mask_;
};

/// The part of the picture that lies in the region's box, upright.
Picture cropped(const Picture& picture, const Region& region);

/// Gives each pixel outside a mask the value of the nearest inside, so that it leaves no trace.
class Masking {
public:
  /// For pictures of that size.
  Masking(const Plane& inside, const ImageShape& size);
  void operator()(float* pixels) const;

private:
  Index channels_;
  /// Each pixel that is filled, and the one that it is filled from.
  std::vector<std::pair<Index, Index>> sources_;
};

} // namespace vicinal
