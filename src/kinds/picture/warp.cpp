#include "kinds/picture/warp.hpp"

namespace vicinal {
namespace {

/// The place that each pixel of a warp comes from.
struct Source {
  Source(Index rows, Index cols, const Pose& pose)
      : height(static_cast<int>(rows)), width(static_cast<int>(cols)),
        cosine(std::exp(pose[3]) * std::cos(pose[2])), sine(std::exp(pose[3]) * std::sin(pose[2])) {
    const float y = static_cast<float>(height - 1) / 2;
    const float x = static_cast<float>(width - 1) / 2;
    top = y - cosine * y + sine * x + pose[0] * static_cast<float>(height);
    left = x - sine * y - cosine * x + pose[1] * static_cast<float>(width);
  }

  [[nodiscard]] float y(int i, int j) const {
    return top + cosine * static_cast<float>(i) - sine * static_cast<float>(j);
  }
  [[nodiscard]] float x(int i, int j) const {
    return left + sine * static_cast<float>(i) + cosine * static_cast<float>(j);
  }

  int height;
  int width;
  float cosine;
  float sine;
  float top = 0;
  float left = 0;
};

inline float within(float place, int size) {
  return std::min(std::max(place, 0.0F), static_cast<float>(size - 1));
}

VICINAL_VECTORISED void warp_linear(const float* in, Source from, float* __restrict out) {
  for (int i = 0; i < from.height; ++i, out += from.width) {
    for (int j = 0; j < from.width; ++j) {
      const float y = within(from.y(i, j), from.height);
      const float x = within(from.x(i, j), from.width);
      const int row = static_cast<int>(y);
      const int left = static_cast<int>(x);
      const int above = row * from.width;
      const int below = std::min(row + 1, from.height - 1) * from.width;
      const int right = std::min(left + 1, from.width - 1);
      const float across = x - static_cast<float>(left);
      const float upper = in[above + left] + across * (in[above + right] - in[above + left]);
      const float lower = in[below + left] + across * (in[below + right] - in[below + left]);
      out[j] = upper + (y - static_cast<float>(row)) * (lower - upper);
    }
  }
}

/// Keys' kernel. It sharpens a little, which makes up for the blur of the move being undone.
inline std::array<float, 4> cubic_weights(float t) {
  const float a = -0.75F;
  const float s = 1 - t;
  return {a * t * s * s, 1 + t * t * ((a + 2) * t - a - 3), 1 + s * s * ((a + 2) * s - a - 3),
          a * s * t * t};
}

inline std::array<float, 4> spline_weights(float t) {
  const float s = 1 - t;
  return {s * s * s / 6, 2.0F / 3 - t * t * (1 - t / 2), 2.0F / 3 - s * s * (1 - s / 2),
          t * t * t / 6};
}

VICINAL_VECTORISED void warp_cubic(const float* in, Source from, bool is_spline,
                                   float* __restrict out) {
  for (int i = 0; i < from.height; ++i, out += from.width) {
    for (int j = 0; j < from.width; ++j) {
      const float y = within(from.y(i, j), from.height);
      const float x = within(from.x(i, j), from.width);
      const int row = static_cast<int>(y);
      const int column = static_cast<int>(x);
      const float below = y - static_cast<float>(row);
      const float right = x - static_cast<float>(column);
      const auto down = is_spline ? spline_weights(below) : cubic_weights(below);
      const auto across = is_spline ? spline_weights(right) : cubic_weights(right);
      float sum = 0;
#pragma GCC unroll 16
      for (int k = 0; k < 16; ++k) {
        sum += down[k / 4] * across[k % 4] *
               in[std::clamp(row + k / 4 - 1, 0, from.height - 1) * from.width +
                  std::clamp(column + k % 4 - 1, 0, from.width - 1)];
      }
      out[j] = sum;
    }
  }
}

} // namespace

Plane warped(const Plane& plane, const Pose& pose, Interpolation interpolation) {
  Plane out(plane.rows(), plane.cols());
  const Source from(plane.rows(), plane.cols(), pose);
  if (interpolation == Interpolation::linear) {
    warp_linear(plane.data(), from, out.data());
    return out;
  }
  warp_cubic(plane.data(), from, interpolation == Interpolation::spline, out.data());
  return out.cwiseMax(plane.minCoeff()); // an overshoot must not make a value negative
}

Row warped(const float* sample, const ImageShape& shape, const Pose& pose,
           Interpolation interpolation) {
  Row out(shape.size());
  for (Index channel = 0; channel < shape.channels; ++channel) {
    put_plane(warped(plane_of(sample, shape, channel), pose, interpolation), shape, channel,
              out.data());
  }
  return out;
}

Pose inverse(const Pose& pose, const ImageShape& shape) {
  const auto height = static_cast<float>(shape.height);
  const auto width = static_cast<float>(shape.width);
  const float cosine = std::cos(pose[2]) / std::exp(pose[3]);
  const float sine = std::sin(pose[2]) / std::exp(pose[3]);
  return {-cosine * pose[0] - sine * pose[1] * width / height,
          sine * pose[0] * height / width - cosine * pose[1], -pose[2], -pose[3]};
}

Plane within_frame(const ImageShape& shape, const Pose& pose) {
  const Source from(shape.height, shape.width, pose);
  return Plane::NullaryExpr(shape.height, shape.width, [&](Index i, Index j) {
    const float y = from.y(static_cast<int>(i), static_cast<int>(j));
    const float x = from.x(static_cast<int>(i), static_cast<int>(j));
    const float outside =
        std::max(std::abs(y - within(y, from.height)), std::abs(x - within(x, from.width)));
    return outside < 0.7F ? 1.0F : 0.0F;
  });
}

} // namespace vicinal
