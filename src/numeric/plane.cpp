#include "numeric/plane.hpp"

#include "numeric/curves.hpp"

#include <cstring>

namespace vicinal {
namespace {

using Channel = Eigen::Map<Row, 0, Eigen::InnerStride<>>;
using ConstChannel = Eigen::Map<const Row, 0, Eigen::InnerStride<>>;

/// out = Σ weight[k] · (that many vectors of 8 at in + k · stride). Several sums at once keep the
/// multipliers busy.
template <int Vectors>
[[gnu::always_inline]] inline void weigh_lanes(const float* in, Index stride, const float* weight,
                                               Index taps, float* out) {
  using Lanes = float __attribute__((vector_size(32)));
  std::array<Lanes, Vectors> sums{};
  for (Index k = 0; k < taps; ++k, in += stride) {
#pragma GCC unroll 4
    for (Index v = 0; v < Vectors; ++v) {
      Lanes values;
      std::memcpy(&values, in + 8 * v, sizeof values);
      sums[v] += weight[k] * values;
    }
  }
#pragma GCC unroll 4
  for (Index v = 0; v < Vectors; ++v) {
    const Lanes sum = sums[v];
    std::memcpy(out + 8 * v, &sum, sizeof sum);
  }
}

VICINAL_VECTORISED void weigh_rows(const float* in, Index width, const Index* first,
                                   const Mat& weights, float* __restrict out) {
  const Index taps = weights.cols();
  for (Index i = 0; i < weights.rows(); ++i, out += width) {
    const float* top = in + first[i] * width;
    const float* weight = weights.data() + i * taps;
    // The last piece overlaps the one before, so none is ragged.
    if (width >= 32) {
      for (Index j = 0; j < width; j += 32) {
        const Index start = std::min(j, width - 32);
        weigh_lanes<4>(top + start, width, weight, taps, out + start);
      }
    } else if (width >= 8) {
      for (Index j = 0; j < width; j += 8) {
        const Index start = std::min(j, width - 8);
        weigh_lanes<1>(top + start, width, weight, taps, out + start);
      }
    } else {
      for (Index j = 0; j < width; ++j) {
        out[j] = 0;
        for (Index k = 0; k < taps; ++k) {
          out[j] += weight[k] * top[k * width + j];
        }
      }
    }
  }
}

inline float middle(float a, float b, float c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

/// The median of nine is that of the columns' greatest low, middle middle and least high.
VICINAL_VECTORISED void median_line(const float* above, const float* line, const float* below,
                                    Index width, float* __restrict sorted, float* __restrict out,
                                    float* __restrict spread) {
  float* low = sorted + 1;
  float* mid = low + width + 2;
  float* high = mid + width + 2;
#pragma omp simd
  for (Index j = 0; j < width; ++j) {
    low[j] = std::min(std::min(above[j], below[j]), line[j]);
    mid[j] = middle(above[j], below[j], line[j]);
    high[j] = std::max(std::max(above[j], below[j]), line[j]);
  }
  for (float* part : {low, mid, high}) {
    part[-1] = part[std::min<Index>(1, width - 1)];
    part[width] = part[std::max<Index>(width - 2, 0)];
  }
#pragma omp simd
  for (Index j = 0; j < width; ++j) {
    out[j] = middle(std::max(std::max(low[j - 1], low[j + 1]), low[j]),
                    middle(mid[j - 1], mid[j], mid[j + 1]),
                    std::min(std::min(high[j - 1], high[j + 1]), high[j]));
    spread[j] = middle(high[j - 1], high[j], high[j + 1]) - middle(low[j - 1], low[j], low[j + 1]);
  }
}

/// Each pixel's sum with its neighbours, which count for `side` along each axis.
Plane spread(const Plane& plane, float side) {
  const Index h = plane.rows() - 1;
  const Index w = plane.cols() - 1;
  Plane lines = plane;
  lines.topRows(h) += side * plane.bottomRows(h);
  lines.bottomRows(h) += side * plane.topRows(h);
  Plane all = lines;
  all.leftCols(w) += side * lines.rightCols(w);
  all.rightCols(w) += side * lines.leftCols(w);
  return all;
}

} // namespace

Plane plane_of(const float* sample, const ImageShape& shape, Index channel) {
  if (shape.channels == 1) { // a copy without a stride is several times as fast
    return Plane::Map(sample, shape.height, shape.width);
  }
  Plane plane(shape.height, shape.width);
  Row::Map(plane.data(), plane.size()) =
      ConstChannel(sample + channel, plane.size(), Eigen::InnerStride<>(shape.channels));
  return plane;
}

void put_plane(const Plane& plane, const ImageShape& shape, Index channel,
               float* sample) { // NOLINT(readability-non-const-parameter)
  Channel(sample + channel, plane.size(), Eigen::InnerStride<>(shape.channels)) =
      Row::Map(plane.data(), plane.size());
}

Plane slopes_down(const Plane& plane) { return derivatives(plane.transpose()).transpose(); }

Plane brightness(const float* sample, const ImageShape& shape) {
  Plane sum = plane_of(sample, shape, 0);
  for (Index channel = 1; channel < shape.channels; ++channel) {
    sum += plane_of(sample, shape, channel);
  }
  return sum / static_cast<float>(shape.channels);
}

template <class Kernel> Taps Taps::of(Index from, Index to, Index reach, const Kernel& kernel) {
  const float stride = static_cast<float>(from) / static_cast<float>(to);
  const Index count = std::min(2 * reach + 1, from);
  Taps taps;
  taps.weights_.resize(to, count);
  for (Index i = 0; i < to; ++i) {
    const float centre = (static_cast<float>(i) + 0.5F) * stride - 0.5F;
    taps.first_.push_back(std::clamp<Index>(std::lround(centre) - count / 2, 0, from - count));
    if (from == to && i > 0 && taps.first_[i] == taps.first_[i - 1] + 1) { // away from the ends
      taps.weights_.row(i) = taps.weights_.row(i - 1);
      continue;
    }
    for (Index k = 0; k < count; ++k) {
      taps.weights_(i, k) = kernel(std::abs(static_cast<float>(taps.first_[i] + k) - centre));
    }
    taps.weights_.row(i) /= taps.weights_.row(i).sum();
  }
  return taps;
}

Taps Taps::gaussian(Index from, Index to, float sigma) {
  return of(from, to, std::max<Index>(std::lround(2.5F * sigma), 1), [=](float distance) {
    return std::exp(-std::min(distance * distance / (2 * sigma * sigma), 30.0F));
  });
}

Taps Taps::cubic(Index from, Index to) {
  const float width = std::max(static_cast<float>(from) / static_cast<float>(to), 1.0F);
  return of(from, to, std::lround(2 * width) + 1, [=](float distance) {
    const float x = distance / width;
    return x < 1 ? (1.5F * x - 2.5F) * x * x + 1 : x < 2 ? ((2.5F - 0.5F * x) * x - 4) * x + 2 : 0;
  });
}

void Taps::apply(const float* in, Index width, float* out) const {
  weigh_rows(in, width, first_.data(), weights_, out);
}

Plane Blur::operator()(const Plane& plane) const {
  Mat lines(down_.to(), plane.cols());
  down_.apply(plane.data(), plane.cols(), lines.data());
  const Mat columns = transposed(lines);
  Mat turned(across_.to(), down_.to());
  across_.apply(columns.data(), columns.cols(), turned.data());
  return transposed(turned);
}

Mat Blur::operator()(const Mat& values, Index channels) const {
  Mat lines(down_.to(), values.cols());
  down_.apply(values.data(), values.cols(), lines.data());
  Mat blurred(down_.to(), across_.to() * channels);
  for (Index y = 0; y < lines.rows(); ++y) {
    across_.apply(&lines(y, 0), channels, &blurred(y, 0));
  }
  return blurred;
}

Row resized(const float* sample, const ImageShape& from, const ImageShape& to) {
  const Blur resize(Taps::cubic(from.height, to.height), Taps::cubic(from.width, to.width));
  const auto values = Mat::Map(sample, from.height, from.width * from.channels);
  const Mat result = resize(values, from.channels).cwiseMax(values.minCoeff());
  return Row::Map(result.data(), result.size());
}

Reduction::Reduction(const ImageShape& from, Index pixels) : shape{from.height, from.width} {
  const double factor = std::sqrt(static_cast<double>(shape.size()) / static_cast<double>(pixels));
  if (factor > 1.1) {
    const auto shrunk = [&](Index side) {
      return std::clamp<Index>(std::lround(static_cast<double>(side) / factor), 1, pixels);
    };
    shape = {shrunk(from.height), shrunk(from.width)};
    blur_.emplace(from, shape, static_cast<float>(0.4 * factor));
  }
}

Neighbourhoods::Neighbourhoods(const Plane& plane)
    : median(plane.rows(), plane.cols()), spread(plane.rows(), plane.cols()) {
  const Index last = plane.rows() - 1;
  Row sorted(3 * (plane.cols() + 2));
  for (Index y = 0; y <= last; ++y) {
    median_line(&plane(y > 0 ? y - 1 : std::min<Index>(1, last), 0), &plane(y, 0),
                &plane(y < last ? y + 1 : std::max<Index>(last - 1, 0), 0), plane.cols(),
                sorted.data(), &median(y, 0), &spread(y, 0));
  }
}

Plane inpainted(const Plane& plane, const Plane& known) {
  const auto is_known = known.array() > 0;
  const Plane values = is_known.select(plane, 0);
  const Plane weights = spread(known, 0.25F);
  Plane wider =
      Plane::Constant(plane.rows(), plane.cols(), values.sum() / std::max(known.sum(), 1e-6F));
  if (weights.minCoeff() == 0 && plane.size() > 4) { // wide gaps are filled from a smaller copy
    const ImageShape shape{plane.rows(), plane.cols()};
    const Blur halve(shape, {(shape.height + 1) / 2, (shape.width + 1) / 2}, 1);
    const Plane share = halve(known);
    wider = Blur({share.rows(), share.cols()}, shape,
                 0.6F)(inpainted(halve(values).cwiseQuotient(share.cwiseMax(1e-20F)),
                                 (share.array() > 0.02F).cast<float>()));
  }
  constexpr float faint = 1e-3F;
  return is_known.select(plane, (spread(values, 0.25F) + faint * wider).array() /
                                    (weights.array() + faint));
}

} // namespace vicinal
