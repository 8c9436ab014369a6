#include "kinds/picture/errors.hpp"

#include "kinds/picture/edges.hpp"

#include <numbers>

namespace vicinal {
namespace {

// The numbers of these error models are empirical. ErrorModel says what each field does.
constexpr Index fitted_pixels = 1024; // more would find finer errors, and take longer

Row flat(const Plane& plane) { return Row::Map(plane.data(), plane.size()); }
Plane on_grid(const Row& row, const ImageShape& grid) {
  return Plane::Map(row.data(), grid.height, grid.width);
}

std::function<Row(const Row&)> pooling(const ImageShape& grid, float sigma) {
  return
      [grid, blur = Blur(grid, sigma)](const Row& row) { return flat(blur(on_grid(row, grid))); };
}

/// Uneven light adds a smooth surface to a picture.
ErrorModel pixel_errors(const ImageShape& grid) {
  const auto wave = [](Index size, int order) {
    return Row(Row::LinSpaced(size, 0, std::numbers::pi_v<float> * static_cast<float>(order))
                   .array()
                   .cos());
  };
  constexpr double light_energy = 0.01; // a first guess, as a share of the picture's
  constexpr float neighbourhood = 0.8F; // in pixels
  Nuisance light{{}, light_energy / static_cast<double>(grid.size())};
  // The cosines up to the second order.
  for (const auto& [down, across] : {std::pair(0, 0), {0, 1}, {1, 0}, {0, 2}, {1, 1}, {2, 0}}) {
    const Plane surface = wave(grid.height, down).transpose() * wave(grid.width, across);
    light.directions = vstack(light.directions, flat(surface));
  }
  const auto pool = pooling(grid, neighbourhood);
  const auto slack = [pool](const Row& /*sample*/, const Row& fit) {
    constexpr float share = 1.2F; // a fit may be off by about its own fine detail
    return Row(share * pool((fit - pool(fit)).cwiseAbs()));
  };
  return {.pool = pool,
          .nuisances = [light](const Row& /*clean*/) { return std::vector{light}; },
          .slack = slack,
          .shortlist = 24,
          .sweeps = 2,
          .own_share = 1,
          .cut = 3.1F,
          .by_neighbours = 0.5F,
          .by_value = 1,
          .least_deviation = 0.8F};
}

/// A large error would draw the first fit to itself. So each start leaves out a little under half
/// of the grid: the cells nearest to some point, or to some line.
Mat partial_starts(const ImageShape& grid) {
  constexpr float left_out = 0.45F;
  constexpr std::array steps{-1.5F, -0.5F, 0.5F, 1.5F}; // from the centre
  // The lines lie this share of a side apart. A side is so many spacings of the points long.
  constexpr float line_spacing = 0.2F;
  constexpr float spacings = 7.5F;
  const Plane down = Eigen::VectorXf::LinSpaced(grid.height, -0.5F, 0.5F).replicate(1, grid.width);
  const Plane across = Row::LinSpaced(grid.width, -0.5F, 0.5F).replicate(grid.height, 1);
  Mat starts;
  const auto add = [&](const Plane& distances) {
    starts =
        vstack(starts, flat((distances.array() >= quantile(distances, left_out)).cast<float>()));
  };
  for (const float y : steps) {
    add((down.array() - line_spacing * y).abs());
    add((across.array() - line_spacing * y).abs());
    for (const float x : steps) {
      add((down.array() - y / spacings).square() + (across.array() - x / spacings).square());
    }
  }
  return starts;
}

/// Where both a picture and its fit have edges, they may well differ in detail.
ErrorModel edge_errors(const ImageShape& grid) {
  const auto slack = [cells = grid.size()](const Row& sample, const Row& fit) {
    const auto energy = [&](const Row& row) {
      return Row(Mat::Map(row.data(), Edges::directions, cells).colwise().squaredNorm());
    };
    constexpr float share = 0.6F; // of the weaker one's edges
    return Row(share * energy(sample).cwiseMin(energy(fit)).cwiseSqrt());
  };
  return {.channels = Edges::directions,
          .pool = pooling(grid, 0.7F),
          .slack = slack,
          .starts = partial_starts(grid),
          .shortlist = 16,
          .sweeps = 1,
          .own_share = 0,
          .cut = 0.95F,
          .steepness = 8,
          .by_neighbours = 2};
}

} // namespace

PictureFit::PictureFit(const std::vector<Plane>& planes, const ImageShape& shape,
                       const ImageShape& grid, Describe describe, ErrorModel errors)
    : grid_(grid), describe_(std::move(describe)),
      enlarge_(Taps::cubic(grid.height, shape.height), Taps::cubic(grid.width, shape.width)),
      fit_(rows_of(planes), std::move(errors)) {}

PictureFit PictureFit::of_pixels(const std::vector<Plane>& planes, const ImageShape& shape) {
  const Reduction reduction(shape, fitted_pixels);
  const auto describe = [=](const Plane& plane) { return flat(reduction(plane)); };
  return {planes, shape, reduction.shape, describe, pixel_errors(reduction.shape)};
}

PictureFit PictureFit::of_edges(const std::vector<Plane>& planes, const ImageShape& shape) {
  const Reduction reduction(shape, fitted_pixels);
  const Edges edges(reduction.shape, 2, 0.5F);
  const ImageShape grid{edges.grid.height, edges.grid.width, Edges::directions};
  const auto describe = [=](const Plane& plane) {
    const Row cells = edges(reduction(plane));
    return flat(Mat::Map(cells.data(), edges.grid.size(), Edges::directions).transpose());
  };
  return {planes, shape, grid, describe, edge_errors(edges.grid)};
}

Mat PictureFit::rows_of(const std::vector<Plane>& planes) const {
  Mat rows(std::ssize(planes), grid_.size());
  for (Index i = 0; i < rows.rows(); ++i) {
    rows.row(i) = describe_(planes[i]);
  }
  return rows;
}

PictureFit::Found PictureFit::operator()(const std::vector<Plane>& planes) const {
  const Mat rows = rows_of(planes);
  const auto [clean, fit, weights] = fit_(rows);
  Found found;
  Mat features(3, rows.rows());
  for (Index i = 0; i < rows.rows(); ++i) {
    found.sound.emplace_back(
        (enlarge_(on_grid(weights.row(i), grid_)).array() > 0.5F).cast<float>());
    found.fits.push_back(enlarge_(on_grid(fit.row(i), grid_)));
    const Row wrong = (1 - weights.row(i).array()).replicate(1, grid_.channels);
    const Row sample = rows.row(i).stableNormalized();
    const Row hidden = sample.cwiseProduct(wrong);
    features.col(i) << wrong.mean(), hidden.dot(sample),
        hidden.normalized().dot(fit.row(i).cwiseProduct(wrong).stableNormalized());
  }
  found.features = {
      {"area", features.row(0)}, {"energy", features.row(1)}, {"likeness", features.row(2)}};
  return found;
}

} // namespace vicinal
