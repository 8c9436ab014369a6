// What is inspected of a picture.
#include "kinds/kind.hpp"
#include "kinds/picture/picture.hpp"
#include "numeric/blas.hpp"
#include "numeric/curves.hpp"
#include "numeric/plane.hpp"

namespace vicinal {
namespace {

Row plane_as_row(const Plane& plane) { return Row::Map(plane.data(), plane.size()); }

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

/// The logarithm of a picture's brightness over its mean, which no lamp's strength changes.
Plane log_light(const float* sample, const ImageShape& shape) {
  constexpr float glare = 0.1F; // of the mean brightness: it keeps dark places from roaring
  Plane light = brightness(sample, shape);
  light.array() -= std::min(light.minCoeff(), 0.0F);
  return (light.array() / (light.mean() + std::numeric_limits<float>::min()) + glare).log();
}

ImageShape grid_of_cells(const ImageShape& shape, float cell) {
  const auto cells = [&](Index side) {
    return std::max<Index>(std::lround(static_cast<float>(side) / cell), 1);
  };
  return {cells(shape.height), cells(shape.width)};
}

Inspected::Pool blurring(const ImageShape& grid, float width) {
  return [=, blur = Blur(grid, width)](const Row& row) {
    return plane_as_row(blur(Plane::Map(row.data(), grid.height, grid.width)));
  };
}

/// Brightness, tints and the strength of edges.
Inspected inspected_planes(const ImageShape& shape) {
  // Blurs are in pixels of the usual size: one against the sensor's noise, and one as wide as the
  // smallest fault. Under the least deviations a Gaussian no longer reaches the next pixel.
  const Index size = shape.height * shape.width;
  const float pixel = std::sqrt(static_cast<float>(size) / inspected_pixels);
  const Blur smooth(shape, std::max(pixel, 0.6F));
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
  const auto pool = blurring(grey, std::max(2.5F * pixel, 0.8F));
  return {.name = "pixels",
          .describe = describe,
          .explain = by_robust_fit(shape.channels + 1, pool, small_moves(grey)),
          .grid = {shape.height, shape.width, shape.channels + 1},
          .worst_share = 0.005F, // about the area of that blur
          .pool = pool};
}

/// How much of each sort of edge and line there is about each place, wherever just they lie.
Inspected inspected_texture(const ImageShape& shape) {
  // In pixels of the usual size: the lines that are looked for, and the cells that gather them.
  constexpr std::array widths{0.7F, 1.4F, 2.8F};
  constexpr float cell = 3;
  const float pixel =
      std::max(std::sqrt(static_cast<float>(shape.height * shape.width) / inspected_pixels), 0.7F);
  const ImageShape grid = grid_of_cells(shape, cell * pixel);
  const Blur gather(shape, grid, 0.6F * cell * pixel);
  std::vector<std::pair<float, Blur>> scales;
  scales.reserve(widths.size());
  for (const float width : widths) {
    scales.emplace_back(width * pixel, Blur(shape, width * pixel));
  }
  const Index channels = std::ssize(scales) * strokes_per_scale;
  const auto describe = [=](const Mat& samples) {
    Mat rows(samples.rows(), channels * grid.size());
    for (Index i = 0; i < rows.rows(); ++i) {
      const Plane light = log_light(&samples(i, 0), shape);
      for (Index k = 0; const auto& [width, blur] : scales) {
        for (const Plane& strength : strokes(blur(light), width)) {
          rows.row(i).segment(k++ * grid.size(), grid.size()) = plane_as_row(gather(strength));
        }
      }
      rows.row(i) /= rows.row(i).mean() + std::numeric_limits<float>::min();
    }
    return rows;
  };
  return {.name = "texture",
          .describe = describe,
          .explain = by_mean(small_moves(grid)),
          .grid = {grid.height, grid.width, channels},
          .worst_share = 0.003F,
          .pool = blurring(grid, 0.6F),
          .weight = 2}; // alone, it finds the most faults
}

/// A view of strokes at the finest scale and of tints, wherever in the picture they lie.
Inspected inspected_detail(const ImageShape& shape, const std::string& name) {
  constexpr std::array widths{0.7F, 1.4F}; // in pixels, as the cell is
  constexpr float cell = 3;
  constexpr float smallest_fault = 4; // in cells
  const ImageShape grid = grid_of_cells(shape, cell);
  const Blur gather(shape, grid, 0.6F * cell);
  const std::array blurs{Blur(shape, widths[0]), Blur(shape, widths[1])};
  const Index channels = std::ssize(widths) * strokes_per_scale + shape.channels - 1;
  const auto describe = [=](const Mat& samples) {
    Mat rows(samples.rows(), grid.size() * channels);
    for (Index i = 0; i < rows.rows(); ++i) {
      const float* sample = &samples(i, 0);
      Mat planes(channels, grid.size());
      Index k = 0;
      const Plane light = log_light(sample, shape);
      for (std::size_t scale = 0; scale < widths.size(); ++scale) {
        for (const Plane& strength : strokes(blurs[scale](light), widths[scale])) {
          planes.row(k++) = plane_as_row(gather(strength));
        }
      }
      const Plane grey = brightness(sample, shape);
      for (Index c = 1; c < shape.channels; ++c) {
        planes.row(k++) = plane_as_row(gather(plane_of(sample, shape, c) - grey)) /
                          (grey.cwiseAbs().mean() + std::numeric_limits<float>::min());
      }
      Mat::Map(&rows(i, 0), grid.size(), channels) = planes.transpose();
    }
    return rows;
  };
  return {.name = name,
          .describe = describe,
          .explain = by_any_place(channels),
          .grid = grid,
          .worst_share = std::min(smallest_fault / static_cast<float>(grid.size()), 1.0F),
          .pool = blurring(grid, 0.6F)};
}

/// Each patch's distance to the nearest good one, wherever that lay (Damm et al. 2025), and from
/// the mass of them, which one faulty patch among those does not mislead.
std::vector<Inspected> inspected_patches(const ImageShape& grid, Index features) {
  constexpr float opposite = 4; // the squared distance that no two unit vectors exceed
  const Index width = features / grid.size();
  const auto describe = [=](const Mat& samples) {
    Mat rows = samples.rightCols(features);
    normalise_rows(Mat::Map(rows.data(), rows.size() / width, width));
    return rows;
  };
  const auto explain = [=](const Inspected::Good& good, State& /*learned*/) -> Inspected::Errors {
    const auto by_patch = [=](const Mat& rows) {
      return Mat::Map(rows.data(), rows.size() / width, width);
    };
    return [=, bank = NeighbourSearch(by_patch(good()))](const Mat& rows, const LeftOut& left_out) {
      Mat errors(rows.rows(), grid.size());
      for (Index k = 0;
           const auto& near : bank.nearest(by_patch(rows), 1, all_but(left_out, grid.size()))) {
        errors.data()[k++] = near.empty() ? opposite : near.front().squared_distance;
      }
      return errors;
    };
  };
  const Inspected nearest{.name = "patches",
                          .describe = describe,
                          .explain = explain,
                          .grid = grid,
                          .worst_share = 0.01F, // as in that paper
                          .places_differ = false,
                          .is_registered = false};
  Inspected mass = nearest;
  mass.name = "patch_mass";
  mass.explain = by_any_place(width);
  return {nearest, mass};
}

/// The view, which is made for pictures of the size `to`, for those of the size `from`.
Inspected shrinking(const ImageShape& from, const ImageShape& to, Inspected view) {
  if (from != to) {
    view.describe = [=, describe = view.describe](const Mat& samples) {
      Mat shrunk(samples.rows(), to.size());
      for (Index i = 0; i < shrunk.rows(); ++i) {
        shrunk.row(i) = resized(&samples(i, 0), from, to);
      }
      return describe(shrunk);
    };
  }
  return view;
}

} // namespace

DetectorConfig picture_detector_config(const ImageShape& shape,
                                       const std::optional<EncoderInfo>& encoder,
                                       const Plane& inside) {
  const auto reduced = [&](Index pixels) {
    const ImageShape size = Reduction(shape, pixels).shape;
    return ImageShape{size.height, size.width, shape.channels};
  };
  const ImageShape usual = reduced(inspected_pixels);
  std::vector<Inspected> views{shrinking(shape, usual, inspected_planes(usual)),
                               shrinking(shape, usual, inspected_texture(usual))};
  // Each level has half the side of the one before, down to what the views above see well.
  for (Index pixels = shape.height * shape.width, level = 0; 2 * pixels > 3 * inspected_pixels;
       pixels /= 4) {
    const ImageShape size = reduced(pixels);
    views.push_back(shrinking(shape, size, inspected_detail(size, concat("detail_", level++))));
  }
  if (encoder && encoder->patches > 0) {
    constexpr float beside_network = 0.15F; // empirical
    for (Inspected& view : views) {
      view.weight *= beside_network;
    }
    const auto patches =
        inspected_patches({encoder->patch_lines, encoder->patches}, encoder->features);
    views.insert(views.begin(), patches.begin(), patches.end());
  }
  for (Inspected& view : views) {
    if (inside.minCoeff() < 1) {
      const Row shares = resized(inside.data(), {inside.rows(), inside.cols()},
                                 {view.grid.height, view.grid.width});
      view.inside = (shares.array() > shares.maxCoeff() / 4).cast<float>();
    }
  }
  return {.views = views,
          .levels = [size = shape.size()](
                        const Mat& samples) { return gains_and_offsets(samples.leftCols(size)); },
          .learn_registration = [=](const Mat& good) { return learn_part(shape, good, inside); },
          .registration = std::bind_front(part_registration, shape),
          .most_references = encoder ? 60 : 100};
}

} // namespace vicinal
