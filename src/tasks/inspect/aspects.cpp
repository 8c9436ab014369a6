#include "tasks/inspect/aspects.hpp"

#include "solvers/coding/robust_fit.hpp"
#include "numeric/plane.hpp"
#include "numeric/curves.hpp"
#include "numeric/neighbours.hpp"

namespace vicinal {
namespace {

Row as_row(const Plane& plane) { return Row::Map(plane.data(), plane.size()); }

/// The error term of the robust fit.
auto by_robust_fit(Index channels, const std::function<Row(const Row&)>& pool) {
  return [=](const Mat& good) -> Aspect::Errors {
    const RobustFit fit(good, {.channels = channels,
                               .pool = pool,
                               .shortlist = 30,
                               .sweeps = 2,
                               .own_share = 0,
                               .cut = 4,
                               .least_deviation = 1});
    return [fit](const Mat& rows, const Indices& excluded) {
      return Mat((rows - fit(rows, excluded).fit).cwiseAbs2());
    };
  };
}

/// Any atoms can rebuild a few values, so a table's row is compared with its neighbours' mean.
Aspect::Errors by_neighbours(const Mat& good) {
  return [good](const Mat& rows, const Indices& excluded) {
    const auto admits = [&](Index row, Index other) { return other != excluded[row]; };
    Mat errors = rows;
    for (Index i = 0; const auto& near : NeighbourSearch(good).nearest(
                          rows, std::min<Index>(good.rows() / 2, 3), admits)) {
      for (const Neighbour& one : near) {
        errors.row(i) -= good.row(one.index) / near.size();
      }
      ++i;
    }
    return Mat(errors.cwiseAbs2());
  };
}

/// Brightness, tints and the strength of edges.
Aspect picture_aspect(const ImageShape& shape) {
  const float pixel = std::sqrt(static_cast<float>(shape.height * shape.width)) / 96;
  const Blur smooth(shape, std::max(pixel, 0.6F));
  const auto describe = [=](const Hypothesis& hypothesis) {
    const Index size = shape.height * shape.width;
    Mat rows(hypothesis.smooth.rows(), (shape.channels + 1) * size);
    for (Index i = 0; i < rows.rows(); ++i) {
      const Plane light = brightness(&hypothesis.smooth(i, 0), shape);
      const Plane down = derivatives(light.transpose()).transpose();
      rows.row(i).head(size) =
          as_row(smooth((derivatives(light).cwiseAbs2() + down.cwiseAbs2()).cwiseSqrt()));
      rows.row(i).segment(size, size) = as_row(smooth(light));
      for (Index c = 1; c < shape.channels; ++c) {
        rows.row(i).segment((c + 1) * size, size) =
            as_row(smooth(plane_of(&hypothesis.smooth(i, 0), shape, c) - light));
      }
    }
    return rows;
  };
  const auto pool = [shape, blur = Blur(shape, std::max(2.5F * pixel, 0.8F))](const Row& row) {
    return as_row(blur(Plane::Map(row.data(), shape.height, shape.width)));
  };
  return {{shape.height, shape.width, shape.channels + 1},
          describe,
          by_robust_fit(shape.channels + 1, pool),
          pool,
          0.005F};
}

/// Each patch's distance to the nearest good one, wherever that lay (Damm et al. 2025).
Aspect patch_aspect(Index side, Index features) {
  const Index patches = side * side;
  const auto one_by_one = [=](const Mat& rows) {
    Mat each = Mat::Map(rows.data(), rows.rows() * patches, features / patches);
    normalise_rows(each);
    return each;
  };
  const auto explain = [=](const Mat& good) -> Aspect::Errors {
    return [=, bank = one_by_one(good)](const Mat& rows, const Indices& excluded) {
      const auto admits = [&](Index patch, Index other) {
        return other / patches != excluded[patch / patches];
      };
      Mat errors(rows.rows(), patches);
      for (Index k = 0;
           const auto& near : NeighbourSearch(bank).nearest(one_by_one(rows), 1, admits)) {
        errors.data()[k++] = near.empty() ? 4 : std::max(near.front().squared_distance, 0.0F);
      }
      return errors;
    };
  };
  return {.grid = {side, side},
          .describe = [](const Hypothesis& hypothesis) { return hypothesis.embedding; },
          .explain = explain,
          .worst_share = 0.01F,
          .places_differ = false};
}

/// Values and slopes, whatever their offset and gain.
Aspect signal_aspect(Index points) {
  const auto standardised = [](Mat rows) {
    for (auto row : rows.rowwise()) {
      row = (row.array() - row.mean()).matrix().stableNormalized();
    }
    return rows;
  };
  const auto describe = [=](const Hypothesis& hypothesis) {
    const Mat values = standardised(interpolated_rows(hypothesis.smooth));
    const float width = std::max(static_cast<float>(points) / 100, 1.0F);
    return hstack(values, standardised(derivatives(smoothed(values, points, width))));
  };
  const auto pool = Taps::gaussian(points, points, 1 + static_cast<float>(points) / 500);
  return {{1, points, 2}, describe, by_robust_fit(2, pool), pool, 0.1F};
}

} // namespace

Aspect aspect_of(const InputKind& input, Index patches, const Preprocessing& preprocessing) {
  if (input.picture()) {
    return patches > 0 ? patch_aspect(patches, input.embedding) : picture_aspect(input.working);
  }
  if (input.type == InputKind::Type::signal) {
    return signal_aspect(input.features);
  }
  Aspect aspect{
      .grid = {1, input.features},
      .describe =
          [=](const Hypothesis& hypothesis) { return preprocessing.apply(hypothesis.smooth); },
      .explain = by_neighbours,
      .worst_share = 1};
  if (!DataStats{.features = input.features}.is_table()) {
    aspect.explain = by_robust_fit(1, aspect.pool);
  }
  return aspect;
}

} // namespace vicinal
