// What is inspected of a picture.
#include "kinds/kind.hpp"
#include "kinds/picture/picture.hpp"
#include "numeric/blas.hpp"
#include "numeric/curves.hpp"
#include "numeric/plane.hpp"

namespace vicinal {
namespace {

Row plane_as_row(const Plane& plane) { return Row::Map(plane.data(), plane.size()); }

Plane slopes_down(const Plane& plane) { return derivatives(plane.transpose()).transpose(); }

constexpr Index strokes_per_scale = 10;

/// How strong edges are in two directions, and dark and light lines in four, at that blur.
std::array<Plane, strokes_per_scale> strokes(const Plane& blurred, float width) {
  const Plane across = width * derivatives(blurred);
  const Plane down = width * slopes_down(blurred);
  const Plane xx = width * derivatives(across);
  const Plane yy = width * slopes_down(down);
  const Plane xy = width * derivatives(down);
  std::array<Plane, strokes_per_scale> all{across.cwiseAbs(), down.cwiseAbs()};
  for (Index k = 2;
       const Plane& bend : {xx, yy, Plane((xx + yy) / 2 + xy), Plane((xx + yy) / 2 - xy)}) {
    all[k++] = bend.cwiseMax(0);
    all[k++] = (-bend).cwiseMax(0);
  }
  return all;
}

/// Parts lie a fraction of a pixel apart, which no few good ones span. A larger move still shows.
Excuse small_moves(const ImageShape& grey) {
  return [=](const Row& left, const Row& fit) -> Row {
    Mat tangents(2, fit.size());
    for (Index first = 0; first < fit.size(); first += grey.size()) {
      const Plane plane = Plane::Map(&fit[first], grey.height, grey.width);
      tangents.middleCols(first, grey.size()) << plane_as_row(derivatives(plane)),
          plane_as_row(slopes_down(plane));
    }
    constexpr float ridge = 1e-3F; // for a picture without edges
    const Mat inverse = Cholesky(row_gram(tangents), ridge).inverse();
    const Row move = times(times_t(left, tangents), inverse).cwiseMax(-1).cwiseMin(1);
    return left - move.lazyProduct(tangents);
  };
}

} // namespace

Inspected inspected_planes(const ImageShape& shape) {
  // Blurs are in pixels of the usual size: one against the sensor's noise, and one as wide as the
  // smallest fault. Under the least deviations a Gaussian no longer reaches the next pixel.
  const Index size = shape.height * shape.width;
  const float pixel = std::sqrt(static_cast<float>(size) / inspected_pixels);
  const Blur smooth(shape, std::max(pixel, 0.6F));
  const Blur over_fault(shape, std::max(2.5F * pixel, 0.8F));
  const auto describe = [=](const Mat& samples) {
    Mat rows(samples.rows(), (shape.channels + 1) * size);
    for (Index i = 0; i < rows.rows(); ++i) {
      const Plane light = brightness(&samples(i, 0), shape);
      const Plane down = slopes_down(light);
      rows.row(i).head(size) =
          plane_as_row(smooth((derivatives(light).cwiseAbs2() + down.cwiseAbs2()).cwiseSqrt()));
      rows.row(i).segment(size, size) = plane_as_row(smooth(light));
      for (Index c = 1; c < shape.channels; ++c) {
        rows.row(i).segment((c + 1) * size, size) =
            plane_as_row(smooth(plane_of(&samples(i, 0), shape, c) - light));
      }
      rows.row(i).stableNormalize(); // or dim light would hide a fault
      rows.row(i) *= std::sqrt(static_cast<float>(rows.cols()));
    }
    return rows;
  };
  const ImageShape grey{shape.height, shape.width};
  const auto pool = [=](const Row& row) {
    return plane_as_row(over_fault(Plane::Map(row.data(), grey.height, grey.width)));
  };
  return {.name = "pixels",
          .describe = describe,
          .explain = by_robust_fit(shape.channels + 1, pool, small_moves(grey)),
          .grid = {shape.height, shape.width, shape.channels + 1},
          .worst_share = 0.005F, // about the area of that blur
          .pool = pool};
}

Inspected inspected_texture(const ImageShape& shape) {
  // In pixels of the usual size: the lines that are looked for, and the cells that gather them.
  constexpr std::array widths{0.7F, 1.4F, 2.8F};
  constexpr float cell = 3;
  const float pixel =
      std::max(std::sqrt(static_cast<float>(shape.height * shape.width) / inspected_pixels), 0.7F);
  const auto cells = [&](Index side) {
    return std::max<Index>(std::lround(static_cast<float>(side) / (cell * pixel)), 1);
  };
  const ImageShape grid{cells(shape.height), cells(shape.width)};
  const Blur gather(shape, grid, 0.6F * cell * pixel);
  std::vector<std::pair<float, Blur>> scales;
  scales.reserve(widths.size());
  for (const float width : widths) {
    scales.emplace_back(width * pixel, Blur(shape, width * pixel));
  }
  const Index channels = std::ssize(scales) * strokes_per_scale;
  const auto describe = [=](const Mat& samples) {
    constexpr float glare = 0.1F; // of the mean brightness: it keeps dark places from roaring
    Mat rows(samples.rows(), channels * grid.size());
    for (Index i = 0; i < rows.rows(); ++i) {
      Plane light = brightness(&samples(i, 0), shape);
      light.array() -= std::min(light.minCoeff(), 0.0F);
      light = (light.array() / (light.mean() + std::numeric_limits<float>::min()) + glare).log();
      for (Index k = 0; const auto& [width, blur] : scales) {
        for (const Plane& strength : strokes(blur(light), width)) {
          rows.row(i).segment(k++ * grid.size(), grid.size()) = plane_as_row(gather(strength));
        }
      }
      rows.row(i) /= rows.row(i).mean() + std::numeric_limits<float>::min();
    }
    return rows;
  };
  const Blur over_fault(grid, 0.6F);
  return {.name = "texture",
          .describe = describe,
          .explain = by_mean(small_moves(grid)),
          .grid = {grid.height, grid.width, channels},
          .worst_share = 0.003F,
          .pool = [=](const Row& row) {
            return plane_as_row(over_fault(Plane::Map(row.data(), grid.height, grid.width)));
          }};
}

Inspected inspected_patches(Index side, Index features) {
  constexpr float opposite = 4; // the squared distance that no two unit vectors exceed
  const Index patches = side * side;
  const auto one_by_one = [=](const Mat& rows) {
    Mat each = Mat::Map(rows.data(), rows.rows() * patches, features / patches);
    normalise_rows(each);
    return each;
  };
  const auto explain = [=](const Mat& good) -> Inspected::Errors {
    return [=, bank = one_by_one(good)](const Mat& rows, const Admits& admits) {
      const auto admits_patch = [&](Index patch, Index other) {
        return admits(patch / patches, other / patches);
      };
      Mat errors(rows.rows(), patches);
      for (Index k = 0;
           const auto& near : NeighbourSearch(bank).nearest(one_by_one(rows), 1, admits_patch)) {
        errors.data()[k++] =
            near.empty() ? opposite : std::max(near.front().squared_distance, 0.0F);
      }
      return errors;
    };
  };
  return {.name = "patches",
          .describe = [=](const Mat& samples) { return Mat(samples.rightCols(features)); },
          .explain = explain,
          .grid = {side, side},
          .worst_share = 0.01F, // as in that paper
          .places_differ = false};
}

} // namespace vicinal
