#pragma once

#include "numeric/plane.hpp"

namespace vicinal {

/// Takes speckle and noise off pictures that are rougher than the training pictures, and leaves
/// the others alone. Roughness is a pixel's distance from the median of those around it.
class Denoiser {
public:
  /// Learns what is usual in these pictures.
  Denoiser(const MatRef& samples, const ImageShape& shape);

  struct Result {
    Plane smooth;
    /// From 0 to 1, which is a tenth of the range of values, or specks on a quarter of the pixels.
    float noise;
  };
  [[nodiscard]] std::optional<Result> operator()(const Plane& plane) const;

  [[nodiscard]] float range() const { return range_; }
  [[nodiscard]] float speck() const { return speck_; }

private:
  struct Roughness {
    float grain;       // its median
    float calm_grain;  // its mean in the calmest parts, where texture does not hide noise
    float specks;      // the share of rough pixels
    float lone_specks; // of those that are far rougher than their neighbours
  };

  float range_;
  float speck_;       // the roughness that few sound pixels have
  Roughness usual_{}; // few training pictures have more
};

} // namespace vicinal
