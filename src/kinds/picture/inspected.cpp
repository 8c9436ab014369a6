// What is inspected of a picture.
#include "kinds/kind.hpp"
#include "kinds/picture/picture.hpp"
#include "kinds/picture/warp.hpp"
#include "numeric/curves.hpp"

namespace vicinal {
namespace {

Row plane_as_row(const Plane& plane) { return Row::Map(plane.data(), plane.size()); }

} // namespace

Inspected inspected_planes(const ImageShape& shape) {
  // Blurs are in pixels of the usual size: one against the sensor's noise, and one as wide as the
  // smallest fault. Under the least deviations a Gaussian no longer reaches the next pixel.
  const Index size = shape.height * shape.width;
  const float pixel = std::sqrt(static_cast<float>(size) / inspected_pixels);
  const Blur smooth(shape, std::max(pixel, 0.6F));
  const Blur over_fault(shape, std::max(2.5F * pixel, 0.8F));
  const auto describe = [=](const Hypothesis& hypothesis) {
    Mat rows(hypothesis.smooth.rows(), (shape.channels + 1) * size);
    for (Index i = 0; i < rows.rows(); ++i) {
      const Plane light = brightness(&hypothesis.smooth(i, 0), shape);
      const Plane down = derivatives(light.transpose()).transpose();
      rows.row(i).head(size) =
          plane_as_row(smooth((derivatives(light).cwiseAbs2() + down.cwiseAbs2()).cwiseSqrt()));
      rows.row(i).segment(size, size) = plane_as_row(smooth(light));
      for (Index c = 1; c < shape.channels; ++c) {
        rows.row(i).segment((c + 1) * size, size) =
            plane_as_row(smooth(plane_of(&hypothesis.smooth(i, 0), shape, c) - light));
      }
    }
    return rows;
  };
  const ImageShape grey{shape.height, shape.width};
  const auto pool = [=](const Row& row) {
    return plane_as_row(over_fault(Plane::Map(row.data(), grey.height, grey.width)));
  };
  return {.describe = describe,
          .grid = {shape.height, shape.width, shape.channels + 1},
          .explain = by_robust_fit(shape.channels + 1, pool),
          .worst_share = 0.005F, // about the area of that blur
          .pool = pool,
          .moved_back = [=](const Row& map, const Row& pose) {
            return warped(map.data(), grey, inverse(pose, grey), Interpolation::linear);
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
  return {.describe = [](const Hypothesis& hypothesis) { return hypothesis.embedding; },
          .grid = {side, side},
          .explain = explain,
          .worst_share = 0.01F, // as in that paper
          .places_differ = false};
}

} // namespace vicinal
