#include "kinds/picture/edges.hpp"

#include <cstring>
#include <numbers>

namespace vicinal {
namespace {

/// In pixels, how far around a gradient its contrast is measured. Less follows sharper shadows.
constexpr float contrast_reach = 1.5F;

Index cells_along(Index side, float cell) {
  return std::max<Index>(std::lround(static_cast<float>(side) / cell), 1);
}

VICINAL_VECTORISED void take_roots(float* values, Index size) {
  for (Index j = 0; j < size; ++j) {
    values[j] = std::sqrt(std::max(values[j], 0.0F));
  }
}

/// Central differences, one-sided at the borders. Returns the sum of the gradients' sizes.
VICINAL_VECTORISED float gradients(const float* in, Index height, Index width,
                                   float* __restrict down, float* __restrict across,
                                   float* __restrict sizes) {
  const Index size = height * width;
  for (Index j = 1; j + 1 < size; ++j) {
    across[j] = (in[j + 1] - in[j - 1]) / 2;
  }
  for (Index j = width; j + width < size; ++j) {
    down[j] = (in[j + width] - in[j - width]) / 2;
  }
  const Index right = width > 1 ? 1 : 0;
  for (Index j = 0; j < size; j += width) {
    across[j] = in[j + right] - in[j];
    across[j + width - 1] = in[j + width - 1] - in[j + width - 1 - right];
  }
  const Index below = height > 1 ? width : 0;
  for (Index j = 0; j < width; ++j) {
    down[j] = in[j + below] - in[j];
    down[size - width + j] = in[size - width + j] - in[size - width + j - below];
  }
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index j = 0; j < size; ++j) {
    sizes[j] = std::sqrt(down[j] * down[j] + across[j] * across[j]);
    sum += sizes[j];
  }
  return sum;
}

/// Splits each gradient between the axis and the diagonal next to it.
VICINAL_VECTORISED void split_directions(float* __restrict down, float* __restrict across,
                                         const float* surround, float floor, Index size,
                                         float* __restrict out) {
  using Lanes = float __attribute__((vector_size(32)));
  constexpr float r = std::numbers::sqrt2_v<float>;
  // A direction's share is the lesser of two linear forms, where both are positive.
  constexpr Lanes first_x{1, -1, -1, -1, r, -r, r, -r};
  constexpr Lanes first_y{-1, -1, 1, -1, 0, 0, 0, 0};
  constexpr Lanes second_x{1, -1, 1, 1, 0, 0, 0, 0};
  constexpr Lanes second_y{1, 1, 1, -1, r, r, -r, -r};
  for (Index j = 0; j < size; ++j) {
    const float gain = 1 / (surround[j] + floor);
    down[j] *= gain;
    across[j] *= gain;
  }
  for (Index j = 0; j < size; ++j, out += Edges::directions) {
    const Lanes first = across[j] * first_x + down[j] * first_y;
    const Lanes second = across[j] * second_x + down[j] * second_y;
    const Lanes lesser = first < second ? first : second;
    const Lanes share = lesser > 0 ? lesser : Lanes{};
    std::memcpy(out, &share, sizeof share);
  }
}

} // namespace

Edges::Edges(const ImageShape& shape, float cell, float smoothing)
    : grid{cells_along(shape.height, cell), cells_along(shape.width, cell)},
      surround_(shape, contrast_reach), pool_(shape, grid, cell * 0.5F) {
  if (smoothing > 0) {
    smooth_.emplace(shape, smoothing);
  }
}

Row Edges::operator()(const Plane& plane) const {
  Plane roots = plane;
  take_roots(roots.data(), roots.size());
  if (smooth_) {
    roots = (*smooth_)(roots);
  }
  Plane down(plane.rows(), plane.cols());
  Plane across(plane.rows(), plane.cols());
  Plane sizes(plane.rows(), plane.cols());
  const float mean = gradients(roots.data(), plane.rows(), plane.cols(), down.data(), across.data(),
                               sizes.data()) /
                     static_cast<float>(plane.size());
  constexpr float rounding = 1e-5F; // which is no edge
  if (!(mean > rounding * roots(0, 0))) {
    return Row::Zero(size());
  }
  constexpr float least_contrast = 0.6F; // of the mean, so that flat parts' noise is not blown up
  Mat channels(plane.rows(), plane.cols() * directions);
  split_directions(down.data(), across.data(), surround_(sizes).data(), mean * least_contrast,
                   plane.size(), channels.data());
  Mat cells = pool_(channels, directions);
  take_roots(cells.data(), cells.size());
  return Row::Map(cells.data(), cells.size()).normalized();
}

} // namespace vicinal
