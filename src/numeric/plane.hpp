#pragma once

#include "numeric/matrix.hpp"
#include "vicinal/dataset.hpp"

namespace vicinal {

/// One channel of a picture, a row for each line of pixels.
using Plane = Mat;

/// One channel of a sample.
Plane plane_of(const float* sample, const ImageShape& shape, Index channel);
void put_plane(const Plane& plane, const ImageShape& shape, Index channel, float* sample);
/// The mean of the channels.
Plane brightness(const float* sample, const ImageShape& shape);

/// The differences down each column, as `derivatives` gives them along each line.
Plane slopes_down(const Plane& plane);

/// Makes each of `to` places a weighted mean of the nearby ones among `from`, along one axis.
class Taps {
public:
  static Taps gaussian(Index from, Index to, float sigma);

  /// Bicubic, and as wide as shrinking needs, like Pillow's.
  static Taps cubic(Index from, Index to);

  /// Along the rows of `from` × `width` values.
  void apply(const float* in, Index width, float* out) const;
  [[nodiscard]] Row operator()(const Row& values) const {
    Row result(to());
    apply(values.data(), 1, result.data());
    return result;
  }
  [[nodiscard]] Index to() const { return weights_.rows(); }

private:
  template <class Kernel> static Taps of(Index from, Index to, Index reach, const Kernel& kernel);

  Indices first_;
  Mat weights_;
};

/// A Gaussian blur of planes of one size, which may also shrink them.
class Blur {
public:
  Blur(const ImageShape& from, const ImageShape& to, float sigma)
      : down_(Taps::gaussian(from.height, to.height, sigma)),
        across_(Taps::gaussian(from.width, to.width, sigma)) {}
  Blur(Taps down, Taps across) : down_(std::move(down)), across_(std::move(across)) {}
  Blur(const ImageShape& shape, float sigma) : Blur(shape, shape, sigma) {}

  [[nodiscard]] Plane operator()(const Plane& plane) const;
  /// Filters rows that hold several channels for each pixel.
  [[nodiscard]] Mat operator()(const Mat& values, Index channels) const;

private:
  Taps down_;
  Taps across_;
};

/// Every channel of a sample, bicubically.
Row resized(const float* sample, const ImageShape& from, const ImageShape& to);

/// Shrinks planes to about that many pixels, if they have more.
class Reduction {
public:
  Reduction(const ImageShape& from, Index pixels);

  [[nodiscard]] Plane operator()(const Plane& plane) const {
    return blur_ ? (*blur_)(plane) : plane;
  }

  ImageShape shape;

private:
  std::optional<Blur> blur_;
};

/// Statistics of each pixel's 3 × 3 neighbourhood.
struct Neighbourhoods {
  explicit Neighbourhoods(const Plane& plane);

  Plane median;
  /// The neighbourhood's range, without its highest and its lowest column.
  Plane spread;
};

/// Fills the pixels where `known` is 0 from the nearest others.
Plane inpainted(const Plane& plane, const Plane& known);

} // namespace vicinal
