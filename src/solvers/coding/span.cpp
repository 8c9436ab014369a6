#include "solvers/coding/span.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"
#include "solvers/coding/locality.hpp"

#include <array>
#include <bit>

namespace vicinal {
namespace {

/// Small systems are solved side by side, one in each lane of a vector. That is ten times as fast
/// as a call to LAPACK for each.
constexpr Index lanes = 16;
constexpr Index rows_at_once = 4;
using Lanes = std::array<float, lanes>;

/// Factorises the lower triangle of `system` in place, and solves for a right side of ones. Row
/// `size` holds those, and a few spare rows follow it. No pivot falls below its `floor`.
VICINAL_VECTORISED void solve_lanes(Lanes* system, Index size, const Lanes* floors,
                                    Lanes* solution) {
  for (Index j = 0; j < size; ++j) {
    const Lanes* pivot_row = system + j * size;
    Lanes& inverse = solution[j];
    for (Index i = j; i <= size; i += rows_at_once) {
      std::array<Lanes, rows_at_once> sums{};
      Lanes* rows = system + i * size;
      for (Index k = 0; k < j; ++k) {
#pragma GCC unroll 4
        for (Index r = 0; r < rows_at_once; ++r) {
#pragma omp simd
          for (Index l = 0; l < lanes; ++l) {
            sums[r][l] += rows[r * size + k][l] * pivot_row[k][l];
          }
        }
      }
      for (Index l = 0; l < lanes && i == j; ++l) {
        inverse[l] = 1 / std::sqrt(std::max(rows[j][l] - sums[0][l], floors[j][l]));
      }
      for (Index r = 0; r < rows_at_once; ++r) {
#pragma omp simd
        for (Index l = 0; l < lanes; ++l) {
          rows[r * size + j][l] = (rows[r * size + j][l] - sums[r][l]) * inverse[l];
        }
      }
    }
  }
  Lanes* rest = system + size * size;
  for (Index j = size - 1; j >= 0; --j) {
#pragma omp simd
    for (Index l = 0; l < lanes; ++l) {
      solution[j][l] *= rest[j][l];
    }
    for (Index k = 0; k < j; ++k) {
#pragma omp simd
      for (Index l = 0; l < lanes; ++l) {
        rest[k][l] -= system[j * size + k][l] * solution[j][l];
      }
    }
  }
}

/// The places of the `count` least values, which are not negative, in the order of those places.
void find_least(const Row& values, Index count, std::vector<std::uint64_t>& keys, Index* places) {
  // The least of each of `count` slices bounds them, which spares most values the selection.
  Row bounds = values.head(count);
  for (Index first = count; first + count <= values.size(); first += count) {
    bounds = bounds.cwiseMin(values.segment(first, count));
  }
  const float bound = bounds.maxCoeff();
  keys.resize(values.size() + 1);
  Index size = 0;
  for (Index j = 0; j < values.size(); ++j) {
    keys[size] = std::uint64_t{std::bit_cast<std::uint32_t>(values[j])} << 32U | j;
    size += values[j] > bound ? 0 : 1;
  }
  std::vector<std::uint64_t> order(keys.begin(), keys.begin() + size);
  std::ranges::nth_element(order, order.begin() + count - 1);
  for (Index k = 0, taken = 0; taken < count; ++k) {
    places[taken] = static_cast<std::uint32_t>(keys[k]);
    taken += keys[k] <= order[count - 1] ? 1 : 0;
  }
}

} // namespace

Span::Span(const Mat& atoms, const Mat& between)
    : mean_(column_means(atoms)), centred_(atoms.rowwise() - mean_),
      squares_(centred_.rowwise().squaredNorm()), variance_(std::max(squares_.mean(), 1e-20F)),
      between_(between) {}

Comparison Span::compare(Mat samples) const {
  constexpr float farthest = 1e15F; // sums of such still fit in 32 bits
  samples.rowwise() -= mean_;
  Comparison found{times_t(samples, centred_), Mat(samples.rows(), squares_.size())};
  const float scale = 1 / variance_;
  for (Index i = 0; i < samples.rows(); ++i) {
    auto products = found.products.row(i).array();
    found.squared_distances.row(i) =
        (scale * (samples.row(i).squaredNorm() + squares_.array() - 2 * products))
            .max(0.0F)
            .min(farthest);
    products = (scale * products).max(-farthest).min(farthest);
  }
  return found;
}

Comparison Span::compare_atoms() const {
  const Mat sums = (-between_).rowwise() + squares_;
  return {(sums.colwise() + squares_.transpose()) / (2 * variance_),
          between_.cwiseMax(0) / variance_};
}

Codes Span::codes(const Comparison& samples, const Mat& far, Index count, Locality locality,
                  Row& residuals) const {
  constexpr float rounding = 1e-5F; // of the distances
  constexpr float barred = 1e20F;
  Codes codes(far.rows(), far.cols());
  codes.resizeNonZeros(far.rows() * count);
  std::ranges::generate_n(codes.outerIndexPtr(), far.rows() + 1,
                          [&, i = Index{0}]() mutable { return count * i++; });
  residuals.resize(far.rows());
  std::vector<Lanes> system((count + rows_at_once) * count);
  std::vector<Lanes> penalties(count);
  std::vector<Lanes> solution(count);
  std::vector<std::uint64_t> keys;
  for (Index first = 0; first < far.rows(); first += lanes) {
    check_stop();
    const Index used = std::min(lanes, far.rows() - first);
    Lanes scales{};
    for (Index l = 0; l < used; ++l) {
      Index* near = codes.innerIndexPtr() + (first + l) * count;
      find_least(far.row(first + l), count, keys, near);
      const std::span shortlist(near, count);
      const Row own = far(first + l, shortlist);
      const auto is_used = own.array() < INFINITY;
      const Row squares = is_used.select(samples.squared_distances(first + l, shortlist), 0);
      const auto usable = static_cast<float>(std::max<Index>(is_used.count(), 1));
      scales[l] = squares.sum() / usable + rounding;
      const Row known = is_used.select(own, is_used.select(own, 0).sum() / usable);
      const Row ridges = is_used.select(
          locality.weight * locality_penalties(known.cwiseAbs2(), locality.sigma).array() +
              rounding / scales[l],
          barred);
      // The law of cosines gives the Gram matrix of the atoms' offsets from the sample.
      const Row halves = squares / (2 * scales[l]);
      const float per_between = 1 / (2 * scales[l] * variance_);
      for (Index k = 0; k < count; ++k) {
        const float* to_atoms = &between_(near[k], 0);
        Lanes* row = &system[k * count];
        for (Index j = 0; j < k; ++j) {
          row[j][l] = halves[k] + halves[j] - per_between * to_atoms[near[j]];
        }
        row[k][l] = 2 * halves[k] + (penalties[k][l] = ridges[k]);
        system[count * count + k][l] = 1;
      }
    }
    solve_lanes(system.data(), count, penalties.data(), solution.data());
    for (Index l = 0; l < used; ++l) {
      auto code = Row::Map(codes.valuePtr() + (first + l) * count, count);
      float penalty = 0;
      for (Index k = 0; k < count; ++k) {
        code[k] = solution[k][l];
        penalty += penalties[k][l] * code[k] * code[k];
      }
      // At the optimum the whole cost is 1 / sum, and the rest of it is the residual's square.
      const float sum = code.sum();
      code /= sum;
      residuals[first + l] =
          std::sqrt(std::max((sum - penalty) / (sum * sum), 0.0F) * scales[l] * variance_);
    }
  }
  return codes;
}

ClassRidge::ClassRidge(const Mat& kernel, const Classes& classes, float ridge) {
  const Mat inverse = Cholesky(kernel, ridge).inverse();
  const Codes ones = classes.indicator();
  weights = decoded(Codes(ones.transpose()), inverse);
  weights.rowwise() -= weights.colwise().mean().eval();
  left_out = ones;
  const Mat dual = weights.transpose();
  for (const Indices& group : classes.group_members()) {
    if (const Index i = group[0]; group.size() == 1) {
      left_out.row(i) -= dual.row(i) / inverse(i, i);
    } else {
      left_out(group, Eigen::all) -=
          Cholesky<float>(inverse(group, group)).solve(weights(Eigen::all, group)).transpose();
    }
  }
}

} // namespace vicinal
