#include "kinds/picture/cover.hpp"

#include "coding/partial.hpp"
#include "kinds/picture/stuck.hpp"
#include "numeric/blas.hpp"

#include <cstring>
#include <utility>

namespace vicinal {
namespace {

/// For each row and cell, the product of its directions with the query's.
VICINAL_VECTORISED void products_by_cell(const float* rows, Index count, const float* query,
                                         Index cells, float* __restrict out) {
  for (Index i = 0; i < count; ++i, rows += cells * Edges::directions, out += cells) {
#pragma omp simd
    for (Index c = 0; c < cells; ++c) {
      float sum = 0;
#pragma GCC unroll 8
      for (Index k = 0; k < Edges::directions; ++k) {
        sum += rows[k * cells + c] * query[k * cells + c];
      }
      out[c] = sum;
    }
  }
}

/// A direction's cells together, which suits sums over the directions.
Row by_direction(const Row& edges) {
  const Mat turned =
      Mat::Map(edges.data(), edges.size() / Edges::directions, Edges::directions).transpose();
  return Row::Map(turned.data(), turned.size());
}

Row energy_by_cell(const Row& edges) {
  Row energy(edges.size() / Edges::directions);
  products_by_cell(edges.data(), 1, edges.data(), energy.size(), energy.data());
  return energy;
}

/// Squares and bands that each hide a little under half of the grid.
Mat first_guesses(const ImageShape& grid) {
  Mat guesses;

  for (const auto& [tall, wide] : {std::pair(0.67F, 0.67F), {0.45F, 1.0F}, {1.0F, 0.45F}}) {
    const Index height = std::lround(tall * static_cast<float>(grid.height));
    const Index width = std::lround(wide * static_cast<float>(grid.width));
    for (Index down = 0; down < (tall < 1 ? 4 : 1); ++down) {
      for (Index right = 0; right < (wide < 1 ? 4 : 1); ++right) {
        Plane visible = Plane::Ones(grid.height, grid.width);
        visible
            .block(((grid.height - height) * down + 1) / 3, ((grid.width - width) * right + 1) / 3,
                   height, width)
            .setZero();
        guesses = vstack(guesses, Mat::Map(visible.data(), 1, visible.size()));
      }
    }
  }
  return guesses;
}

/// 0 in the connected region of positive values that has the largest sum, and 1 elsewhere.
Plane outside_worst_region(Plane excess) {
  const Index width = excess.cols();
  Indices worst;
  float worst_sum = 0;
  for (Index start = 0; start < excess.size(); ++start) {
    Indices region;
    float sum = 0;
    const auto join = [&](Index place) {
      if (excess.data()[place] > 0) {
        sum += std::exchange(excess.data()[place], 0);
        region.push_back(place);
      }
    };
    join(start);
    // NOLINTNEXTLINE(modernize-loop-convert): it grows
    for (std::size_t next = 0; next < region.size(); ++next) {
      const Index place = region[next];
      join(place % width > 0 ? place - 1 : place);
      join(place % width + 1 < width ? place + 1 : place);
      join(place >= width ? place - width : place);
      join(place + width < excess.size() ? place + width : place);
    }
    if (sum > worst_sum) {
      worst_sum = sum;
      worst = region;
    }
  }
  Plane outside = Plane::Ones(excess.rows(), width);
  for (const Index place : worst) {
    outside.data()[place] = 0;
  }
  return outside;
}

/// 0 in the rectangle that has the largest sum, and 1 elsewhere: Kadane's algorithm on each band.
Plane outside_worst_box(const Plane& excess) {
  float worst = 0;
  std::array<Index, 4> box{};
  for (Index top = 0; top < excess.rows(); ++top) {
    Row band = Row::Zero(excess.cols());
    for (Index bottom = top; bottom < excess.rows(); ++bottom) {
      band += excess.row(bottom);
      float sum = 0;
      for (Index left = 0, right = 0; right < excess.cols(); ++right) {
        left = sum > 0 ? left : right;
        sum = std::max(sum, 0.0F) + band[right];
        if (sum > worst) {
          worst = sum;
          box = {top, left, bottom - top + 1, right - left + 1};
        }
      }
    }
  }
  Plane outside = Plane::Ones(excess.rows(), excess.cols());
  outside.block(box[0], box[1], box[2], box[3]).setZero();
  return outside;
}

} // namespace

CoverSearch::CoverSearch(const std::vector<Plane>& planes, const ImageShape& shape)
    : shape_(shape), reduction_(shape, 1024), edges_(reduction_.shape, 2, 0.5F),
      smooth_(edges_.grid, 1), enlarge_(edges_.grid, shape, 0.5F),
      references_(std::ssize(planes), edges_.size()),
      energies_(references_.rows(), edges_.grid.size()), guesses_(first_guesses(edges_.grid)) {
  for (Index i = 0; i < references_.rows(); ++i) {
    references_.row(i) = by_direction(edges_(reduction_(planes[i])));
    energies_.row(i) = energy_by_cell(references_.row(i));
    if (i % (1 + references_.rows() / 32) == 0) {
      some_planes_.push_back(planes[i]);
    }
  }
  lengths_ = times_t(guesses_, energies_).cwiseMax(1e-12F).cwiseSqrt();
}

/// A patch of one value, where the training pictures do not have that value, is surely a cover.
std::optional<Plane> CoverSearch::outside_blank(const Plane& plane) const {
  if (const std::vector<float> values = frequent_values(plane, 0.04F); !values.empty()) {
    const float value = values.front();
    Plane outside = outside_worst_region(median_filtered((plane.array() == value).cast<float>()));
    const auto inside = outside.array() == 0 && plane.array() == value;
    const auto area = static_cast<float>(inside.count());
    float usual = 0;
    for (const Plane& other : some_planes_) {
      usual += static_cast<float>((inside && other.array() == value).count()) / area;
    }
    if (area > 0.04F * static_cast<float>(plane.size()) &&
        area < 0.7F * static_cast<float>(plane.size()) &&
        usual < 0.2F * static_cast<float>(some_planes_.size())) {
      return outside;
    }
  }
  return std::nullopt;
}

CoverSearch::Cover CoverSearch::operator()(const Plane& plane) const {
  if (const auto outside = outside_blank(plane)) {
    return {*outside, {{"blank", 1}}, true};
  }
  const Row query = by_direction(edges_(reduction_(plane)));
  const Row energy = energy_by_cell(query);
  Mat products(references_.rows(), energy.size());
  products_by_cell(references_.data(), references_.rows(), query.data(), energy.size(),
                   products.data());
  const auto cosines_on = [&](const Mat& part) -> Row {
    return times_t(part, products)
               .cwiseQuotient(times_t(part, energies_).cwiseMax(1e-12F).cwiseSqrt()) /
           std::sqrt(std::max(part.row(0).dot(energy), 1e-12F));
  };

  // Start from the guess that leaves the picture most like some training pictures.
  const Mat alike = times_t(guesses_, products).cwiseQuotient(lengths_);
  Row fits = times_t(Mat(energy), guesses_).cwiseMax(1e-12F).cwiseSqrt().cwiseInverse();
  for (Index g = 0; g < fits.size(); ++g) {
    fits[g] *= alike.row(g)(most_alike(alike.row(g), 3)).mean();
  }
  Row visible = guesses_.row(argmax(fits, 0));

  // Then rebuild it from what is visible, and hide the box where that fails.
  const auto mean_on = [](const Row& values, const Row& part) {
    return values.dot(part) / std::max(part.sum(), 1.0F) + 1e-9F;
  };
  Row residual;
  for (int round = 0; round < 2; ++round) {
    const Row rebuilt = rebuilt_from_part(query, visible.replicate(1, Edges::directions),
                                          references_, most_alike(cosines_on(visible), 30));
    residual = energy_by_cell(query - rebuilt);
    // Where both have edges, they may well differ in detail.
    const Row tolerance = energy_by_cell(rebuilt).cwiseMin(energy) / 2;
    const Row relative = residual.array() / (tolerance.array() + 2 * tolerance.mean() + 1e-9F);
    const Plane map = smooth_(Plane::Map(relative.data(), edges_.grid.height, edges_.grid.width));
    const Plane outside =
        outside_worst_box(map.array() - 0.85F * mean_on(Row::Map(map.data(), map.size()), visible) -
                          0.5F * map.mean());
    visible = Row::Map(outside.data(), outside.size());
  }

  // Hiding the worst part helps any picture. A true cover is also large, and like no training
  // picture in its place.
  const Row hidden = 1 - visible.array();
  const float contrast =
      std::clamp(std::log(mean_on(residual, hidden) / mean_on(residual, visible)), 0.0F, 3.0F);

  return {
      (enlarge_(Plane::Map(visible.data(), edges_.grid.height, edges_.grid.width)).array() > 0.5F)
          .cast<float>(),
      {{"area", hidden.mean()},
       {"energy", hidden.dot(energy)},
       {"likeness", cosines_on(hidden).maxCoeff()},
       {"contrast", contrast}}};
}

} // namespace vicinal
