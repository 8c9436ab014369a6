#include "solvers/coding/repair.hpp"

#include "base/parallel.hpp"
#include "numeric/subspace.hpp"

#include <bit>

namespace vicinal {
namespace {

// Two limits that trade the basis's accuracy for time.
constexpr int sweeps_per_rank = 4;
constexpr Index most_basis_samples = 4000;

/// Far below the data's own rank, or the basis would explain the errors too.
Index basis_rank(const MatRef& samples) {
  constexpr Index samples_per_axis = 6;
  constexpr Index features_per_axis = 4;
  constexpr Index most_axes = 64;
  return std::clamp<Index>(
      std::min(samples.rows() / samples_per_axis, samples.cols() / features_per_axis), 1,
      most_axes);
}

Index rank_at(Index level, Index top) { return std::min(Index{1} << level, top); }

Mat unit_subsample(const MatRef& samples, Random& random) {
  Mat chosen = take_rows(samples, random.choose(all_indices(samples.rows()), most_basis_samples));
  normalise_rows(chosen);
  return chosen;
}

/// Overwrites `estimate` with the sample wherever that lies within `scale` · limit of it.
VICINAL_VECTORISED void keep_plausible(const float* sample, const float* limits, float scale,
                                       Index size, float* __restrict estimate) {
  for (Index j = 0; j < size; ++j) {
    estimate[j] = std::abs(sample[j] - estimate[j]) <= scale * limits[j] ? sample[j] : estimate[j];
  }
}

/// The standard deviation of the sound values about their projections, judged by the median.
float robust_deviation(const MatRef& samples, const Mat& projections, Random& random) {
  constexpr float deviations_per_median = 1.48F; // 1 / Φ⁻¹(3/4), for normal noise
  constexpr std::size_t draws = 4096;            // they give the median to about 2 %
  constexpr float epsilon = 1e-20F;
  const Eigen::VectorXf lengths = projections.rowwise().norm().cwiseMax(epsilon);
  std::vector<float> gaps(draws);
  for (float& gap : gaps) {
    const Index i = random.below(samples.rows());
    const Index j = random.below(samples.cols());
    gap = std::abs(samples(i, j) - projections(i, j)) / lengths[i];
  }
  const auto middle = gaps.begin() + std::ssize(gaps) / 2;
  std::nth_element(gaps.begin(), middle, gaps.end());
  return deviations_per_median * *middle;
}

} // namespace

Index PooledBasis::levels(Index axes) {
  return axes == 0 ? 0 : static_cast<Index>(std::bit_width(static_cast<std::size_t>(axes - 1))) + 1;
}

PooledBasis learn_basis(const MatRef& samples, Random random) {
  const Mat chosen = unit_subsample(samples, random);
  Mat axes = random.matrix(basis_rank(samples), samples.cols());
  for (int sweep = 0; sweep < sweeps_per_rank; ++sweep) {
    axes = refine_axes(chosen, axes);
  }

  const Mat coordinates = times_t(chosen, axes);
  const auto count = static_cast<float>(chosen.rows());
  Mat deviations(PooledBasis::levels(axes.rows()), samples.cols());
  constexpr Index columns_per_task = 256;
  parallel_chunks(samples.cols(), columns_per_task, [&](Index first, Index size) {
    Mat residuals = chosen.middleCols(first, size);
    for (Index level = 0, used = 0; level < deviations.rows(); ++level) {
      const Index rank = rank_at(level, axes.rows());
      multiply(coordinates.middleCols(used, rank - used),
               axes.block(used, first, rank - used, size), Transposed::neither, residuals, -1, 1);
      used = rank;
      Row squares = Row::Zero(size);
      for (const auto& row : residuals.rowwise()) {
        squares += row.cwiseAbs2();
      }
      deviations.block(level, first, 1, size) = squares / count;
    }
  });
  for (Index level = 0; level < deviations.rows(); ++level) {
    // New samples deviate more than those that the axes were fitted to, and a feature that has
    // not varied yet still may.
    constexpr float own = 0.9F;
    constexpr float shared = 0.1F;
    const float optimism =
        std::max(1 - static_cast<float>(rank_at(level, axes.rows())) / count, 0.5F);
    const Row variances = deviations.row(level);
    deviations.row(level) = (own * variances.array() + shared * variances.mean()).sqrt() / optimism;
  }
  return {axes, deviations};
}

Mat repair_together(const MatRef& samples, float threshold, Random random) {
  constexpr float inflation = 1.3F; // the errors themselves raise the median
  const Index top = basis_rank(samples);
  const Row ones = Row::Ones(samples.cols());
  Mat cleaned = samples;
  Mat axes;
  for (Index level = 0; level < PooledBasis::levels(top); ++level) {
    axes = vstack(axes, random.matrix(rank_at(level, top) - axes.rows(), samples.cols()));
    for (int sweep = 0; sweep < sweeps_per_rank; ++sweep) {
      axes = refine_axes(unit_subsample(cleaned, random), axes);
      multiply(times_t(cleaned, axes), axes, Transposed::neither, cleaned);
      const float limit = threshold / inflation * robust_deviation(samples, cleaned, random);
      for (Index i = 0; i < samples.rows(); ++i) {
        keep_plausible(samples.row(i).data(), ones.data(), limit * cleaned.row(i).norm(),
                       samples.cols(), &cleaned(i, 0));
      }
    }
  }
  return cleaned;
}

Repaired repair_against(const PooledBasis& basis, const MatRef& samples, float threshold) {
  Mat cleaned = samples.array().isNaN().select(0, samples);
  for (Index level = 0; level < basis.deviations.rows(); ++level) {
    const auto axes = basis.axes.topRows(rank_at(level, basis.axes.rows()));
    for (int sweep = 0; sweep < sweeps_per_rank; ++sweep) {
      const Eigen::VectorXf lengths = cleaned.rowwise().norm();
      multiply(times_t(cleaned, axes), axes, Transposed::neither, cleaned);
      for (Index i = 0; i < samples.rows(); ++i) {
        keep_plausible(samples.row(i).data(), basis.deviations.row(level).data(),
                       threshold * lengths[i], samples.cols(), &cleaned(i, 0));
      }
    }
  }
  Mask suspect = (cleaned.array() != samples.array()).cast<std::uint8_t>();
  return {std::move(cleaned), std::move(suspect)};
}

Mat confirm_errors(const MatRef& samples, const Mat& estimates, const Mask& suspect,
                   const PooledBasis& basis, float threshold) {
  if (basis.deviations.rows() == 0) {
    return samples;
  }
  const Mat limits =
      threshold * estimates.rowwise().norm().lazyProduct(basis.deviations.bottomRows(1));
  return (suspect.array() > 0 && (samples - estimates).array().abs() > limits.array())
      .select(estimates, samples);
}

} // namespace vicinal
