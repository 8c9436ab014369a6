#include "solvers/projection/discriminant.hpp"

#include "base/memory.hpp"
#include "numeric/subspace.hpp"
#include "solvers/projection/pencils.hpp"

namespace vicinal {
namespace {

/// The samples less their classes' means. Their Gram matrix is the within-class scatter S_w.
struct Deviations {
  [[nodiscard]] Mat rows(Index first, Index count) const {
    Mat block(count, samples.cols());
    for (Index i = 0; i < count; ++i) {
      block.row(i) = samples.row(first + i) - means.row(classes.of[first + i]);
    }
    return block;
  }

  [[nodiscard]] Mat scatter() const {
    constexpr Index block = 4096;
    Mat sum = column_gram(rows(0, std::min(block, samples.rows())));
    for (Index first = block; first < samples.rows(); first += block) {
      sum += column_gram(rows(first, std::min(block, samples.rows() - first)));
    }
    return sum;
  }

  [[nodiscard]] Cholesky<float> factorised(const Mat& gram) const {
    const auto rank = static_cast<float>(std::clamp<Index>(samples.rows() - 1, 1, samples.cols()));
    return Cholesky(gram, shrinkage * gram.trace() / rank);
  }

  /// targets (S_w + ridge · I)⁻¹, up to a factor.
  [[nodiscard]] Mat solve(const Mat& targets) const {
    if (samples.rows() >= samples.cols()) {
      return factorised(scatter()).solve(targets);
    }
    const Mat within = rows(0, samples.rows()); // Woodbury's identity avoids the larger matrix
    return targets - times(factorised(row_gram(within)).solve(times_t(targets, within)), within);
  }

  const MatRef& samples;
  const Classes& classes;
  float shrinkage;
  Mat means = classes.means(samples);
};

/// Solves S_b u = λ S_w u for S_b = betweenᵀ between, over the classes or the features, whichever
/// are fewer.
Spectrum<float> solutions(const Mat& between, const Deviations& within) {
  if (between.rows() > between.cols()) {
    const Cholesky factor = within.factorised(within.scatter());
    const auto [values, vectors] = symmetric_spectrum(column_gram(factor.whiten(between)));
    return {values, factor.unwhiten(vectors)};
  }
  const Mat solved = within.solve(between);
  const auto [values, vectors] = symmetric_spectrum(times_t(solved, between));
  return {values, times(vectors, solved)};
}

} // namespace

Mat discriminant_axes(const MatRef& samples, const Classes& classes, float shrinkage) {
  const auto side = static_cast<double>(std::min(samples.rows(), samples.cols()));
  require_memory(12 * side * side + 32 * std::pow(std::min(classes.count, samples.cols()), 2),
                 "the discriminant metric", "set metric=euclidean");
  const Deviations within{samples, classes, shrinkage};
  const Mat between =
      classes.sizes().cwiseSqrt().asDiagonal() * (within.means.rowwise() - column_means(samples));
  const auto [values, vectors] = solutions(between, within);
  const Index useful = (values.array() > 1e-6F * values[0]).count();
  Mat axes = vectors.topRows(std::max<Index>(std::min(useful, classes.count - 1), 1));
  normalise_rows(axes);
  return axes;
}

Mat slsda_axes(const MatRef& samples, const Classes& classes, float shrinkage, Random random) {
  const Indices rows = random.choose(all_indices(samples.rows()), 4000);
  const Reduced data(take_rows(samples, rows));
  const Spectrum solutions =
      solve_pencil(pencil(SlsdaOptions(), data, classes.subset(rows)), shrinkage);
  return leading_axes(data, solutions,
                      std::min(std::max<Index>(classes.count - 1, 30), data.z.cols()));
}

} // namespace vicinal
