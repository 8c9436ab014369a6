#include "solvers/coding/representation.hpp"

#include "base/parallel.hpp"
#include "numeric/subspace.hpp"

namespace vicinal {
namespace {

constexpr float least_smoothing = 3e-3F;

/// For each row c, the b that minimises Σ costs b² / 2 + λ ‖e‖, where ‖e‖² is ‖c - b‖² and the
/// sample's squared length outside the axes. b = c w / (costs + w), where w ‖e‖ = λ.
Mat sound_parts(Mat coordinates, const MatRef& samples, const Row& costs, float error_weight) {
  parallel_chunks(coordinates.rows(), 256, [&](Index first, Index size) {
    for (Index i = first; i < first + size; ++i) {
      auto row = coordinates.row(i).array();
      const float outside = std::max(samples.row(i).squaredNorm() - row.square().sum(), 1e-8F);
      float weight = error_weight;
      for (int halving = 0; halving < 16; ++halving) {
        const float error =
            std::sqrt(outside + (row * costs.array() / (costs.array() + weight)).square().sum());
        weight *= std::exp(std::ldexp(weight * error < error_weight ? 5.0F : -5.0F, -halving));
      }
      row *= weight / (costs.array() + weight);
    }
  });
  return coordinates;
}

} // namespace

std::pair<Representation, Convergence>
Representation::learn(const MatRef& samples, float error_weight, Index rank, int max_sweeps) {
  const Spectrum<double> basis = principal_axes(samples.cast<double>(), 1e-6);
  rank = std::min(rank, basis.values.size());
  if (rank == 0) {
    return {{Mat::Zero(1, samples.cols()), Row::Ones(1), Mat::Zero(1, samples.rows())}, {}};
  }
  // With X = U S Vᵀ, the solution is Z = W Uᵀ, and W is narrow.
  const Mat principal = basis.vectors.topRows(rank).cast<float>();
  const Row inverse = basis.values.head(rank).cwiseSqrt().cwiseInverse().cast<float>();
  const Mat points = times_t(samples, principal);
  const Mat left = points * inverse.asDiagonal();

  // Reweighted least squares: ‖W‖_* lies under tr(W M Wᵀ) / 2 + a constant, for M = (Wᵀ W)^(-1/2).
  Mat narrow = left;
  Mat turn;
  Row costs;
  Convergence outcome{false};
  for (float smoothing = 0.3F; !outcome.converged && outcome.iterations < max_sweeps;
       ++outcome.iterations) {
    check_stop();
    const auto [squares, vectors] = symmetric_spectrum(column_gram(narrow));
    const Row roots = (squares.array().max(0.0F) + smoothing * smoothing).rsqrt().sqrt();
    const auto form = symmetric_spectrum(
        column_gram(MatD((roots.asDiagonal() * vectors * inverse.asDiagonal()).cast<double>())));
    turn = form.vectors.cast<float>();
    costs = form.values.cast<float>().cwiseMax(1e-12F);
    const Mat next = times(sound_parts(times_t(points, turn), samples, costs, error_weight), turn) *
                     inverse.asDiagonal();
    outcome.converged =
        smoothing == least_smoothing && (next - narrow).norm() <= 0.01F * narrow.norm() + 1e-4F;
    narrow = next;
    smoothing = std::max(0.6F * smoothing, least_smoothing);
  }
  return {{times(turn, principal), costs, times_t(Mat(turn * inverse.asDiagonal()), left)},
          outcome};
}

Mat Representation::code(const MatRef& samples, float error_weight) const {
  return times(sound_parts(times_t(samples, axes), samples, costs, error_weight), codes);
}

} // namespace vicinal
