#include "solvers/dictionary/low_rank.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"
#include "numeric/shrink.hpp"

namespace vicinal {
namespace {

/// Updates E and the multiplier U of Y = A D + E, rescaling U for the next μ. Leaves in `target`
/// the next Y - E + U, and returns the squared violation.
VICINAL_VECTORISED float absorb_errors(const float* samples, const float* fit,
                                       float* __restrict multiplier, float* __restrict target,
                                       Index size, float threshold, float decay) {
  float violation = 0;
#pragma omp simd reduction(+ : violation)
  for (Index j = 0; j < size; ++j) {
    const float left = samples[j] - fit[j] + multiplier[j];
    const float error = shrink(left, threshold);
    const float gap = samples[j] - fit[j] - error;
    violation += gap * gap;
    multiplier[j] = (left - error) * decay;
    target[j] = samples[j] - error + multiplier[j];
  }
  return violation;
}

} // namespace

Convergence solve_low_rank(const LowRankProblem& problem, Mat& atoms) {
  const Mat samples = problem.samples;
  const bool has_codes = problem.codes.size() > 0;
  const bool has_penalty = problem.penalty.size() > 0;
  const float error_weight = 1 / std::sqrt(static_cast<float>(samples.cols()));
  const float allowed = problem.tolerance * problem.tolerance * samples.squaredNorm();

  Mat normal = Mat::Identity(atoms.rows(), atoms.rows());
  normal += has_codes ? column_gram(problem.codes) : normal;
  Mat targets = samples;
  Mat sample_multipliers = Mat::Zero(samples.rows(), samples.cols());
  Mat atom_multipliers = Mat::Zero(atoms.rows(), atoms.cols());
  Mat fit;
  float mu = 1;
  for (int sweep = 1; sweep <= problem.max_sweeps; ++sweep) {
    check_stop();
    atoms += atom_multipliers;
    const Mat low_rank = shrink_singular_values(atoms, problem.alpha / mu);

    if (has_codes || has_penalty) {
      const Mat system = has_penalty ? Mat(normal + 2 / mu * problem.penalty) : normal;
      atoms = low_rank - atom_multipliers + (has_codes ? t_times(problem.codes, targets) : targets);
      atoms = times(Cholesky(system).inverse(), atoms);
    } else {
      atoms = (low_rank - atom_multipliers + targets) / 2;
    }

    if (has_codes) {
      fit = times(problem.codes, atoms);
    }
    const float decay = mu < 1e6F ? 1 / problem.growth : 1;
    const float violation =
        (atoms - low_rank).squaredNorm() +
        absorb_errors(samples.data(), (has_codes ? fit : atoms).data(), sample_multipliers.data(),
                      targets.data(), samples.size(), error_weight / mu, decay);
    if (violation <= allowed) {
      return {true, sweep};
    }
    atom_multipliers = (atom_multipliers + atoms - low_rank) * decay;
    mu /= decay;
  }
  return {false, problem.max_sweeps};
}

} // namespace vicinal
