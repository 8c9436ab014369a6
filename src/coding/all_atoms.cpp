#include "coding/all_atoms.hpp"

#include "numeric/blas.hpp"
#include "numeric/fail.hpp"
#include "numeric/parallel.hpp"
#include "numeric/shrink.hpp"

namespace vicinal {
namespace {

constexpr float split_weight = 0.05F; // η
constexpr float over_relaxation = 1.6F;

/// Updates the error and its multiplier, and leaves in `fit` the next target y - e + u.
/// Returns the squared violation of y = x D + e.
VICINAL_VECTORISED float update_errors(const float* sample, float* __restrict fit,
                                       float* __restrict error, float* __restrict multiplier,
                                       Index size, float threshold) {
  float violation = 0;
#pragma omp simd reduction(+ : violation)
  for (Index j = 0; j < size; ++j) {
    const float relaxed = over_relaxation * fit[j] + (1 - over_relaxation) * (sample[j] - error[j]);
    const float left = sample[j] - relaxed + multiplier[j];
    error[j] = shrink(left, threshold);
    multiplier[j] = left - error[j];
    const float gap = sample[j] - fit[j] - error[j];
    violation += gap * gap;
    fit[j] = sample[j] - error[j] + multiplier[j];
  }
  return violation;
}

/// Updates z and its multiplier w, and leaves in `pull` the next η (z - w).
/// Returns how far z is from x and from its last value, relative to its length, squared.
VICINAL_VECTORISED float update_codes(const float* unweighted, const float* damping,
                                      float* __restrict code, float* __restrict multiplier,
                                      float* __restrict pull, Index size) {
  float change = 0;
  float length = 1e-20F;
#pragma omp simd reduction(+ : change, length)
  for (Index j = 0; j < size; ++j) {
    const float relaxed = over_relaxation * unweighted[j] + (1 - over_relaxation) * code[j];
    const float next = (relaxed + multiplier[j]) * damping[j];
    change += (next - code[j]) * (next - code[j]) + (next - unweighted[j]) * (next - unweighted[j]);
    length += next * next;
    multiplier[j] += relaxed - next;
    code[j] = next;
    pull[j] = split_weight * (next - multiplier[j]);
  }
  return change / length;
}

} // namespace

AllAtomsCoder::AllAtomsCoder(const Mat& atoms, float beta, int max_sweeps, float tolerance)
    : atoms_(atoms), beta_(beta), max_sweeps_(max_sweeps), tolerance_(tolerance) {
  if (atoms.rows() > most_atoms) {
    fail("coder=all takes at most ", most_atoms, " atoms, and there are ", atoms.rows(),
         "; set coder=shortlist or a smaller atoms_per_class");
  }
  inverse_ = Cholesky(row_gram(atoms), split_weight).inverse();
}

AllAtomsCoder::Result AllAtomsCoder::code(const View& samples, const View& penalties) const {
  const Index n = samples.rows();
  const Index features = samples.cols();
  const Index atoms = atoms_.rows();
  const float mu = 8 * beta_ * std::sqrt(static_cast<float>(features));

  Mat damping = mu * split_weight / (mu * split_weight + 2 * penalties.array());
  Mat targets = samples;
  Mat errors = Mat::Zero(n, features);
  Mat error_multipliers = errors;
  Mat codes = Mat::Zero(n, atoms);
  Mat code_multipliers = codes;
  Mat pulls = codes;
  Mat unweighted(n, atoms);

  Result result{Mat(n, atoms), {}};
  Indices active = all_indices(n); // the samples still running fill the first rows
  for (int sweep = 1; !active.empty(); ++sweep) {
    check_stop();
    const Index rows = std::ssize(active);
    multiply(targets.topRows(rows), atoms_, Transposed::right, pulls.topRows(rows), 1, 1);
    multiply(pulls.topRows(rows), inverse_, Transposed::neither, unweighted.topRows(rows));
    multiply(unweighted.topRows(rows), atoms_, Transposed::neither, targets.topRows(rows));

    for (Index i = rows - 1; i >= 0; --i) {
      const float violation =
          update_errors(samples.row(active[i]).data(), &targets(i, 0), &errors(i, 0),
                        &error_multipliers(i, 0), features, beta_ / mu);
      const float change = update_codes(&unweighted(i, 0), &damping(i, 0), &codes(i, 0),
                                        &code_multipliers(i, 0), &pulls(i, 0), atoms);
      const bool converged = std::max(violation, change) < tolerance_ * tolerance_;
      if (converged || sweep == max_sweeps_) {
        result.convergence.merge({converged, sweep});
        result.codes.row(active[i]) = codes.row(i);
        for (Mat* state :
             {&damping, &targets, &errors, &error_multipliers, &codes, &code_multipliers, &pulls}) {
          state->row(i) = state->row(std::ssize(active) - 1);
        }
        active[i] = active.back();
        active.pop_back();
      }
    }
  }
  return result;
}

} // namespace vicinal
