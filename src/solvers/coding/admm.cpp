#include "solvers/coding/admm.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"
#include "numeric/shrink.hpp"

#include <mutex>

namespace vicinal {
namespace {

constexpr float robust_split_weight = 0.05F; // η
constexpr float over_relaxation = 1.6F;

float lasso_split_weight(float sparsity) { return 0.01F + 12 * sparsity; }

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
VICINAL_VECTORISED float update_codes(const float* free, const float* damping,
                                      const float* threshold, float* __restrict code,
                                      float* __restrict multiplier, float* __restrict pull,
                                      Index size, float eta) {
  float change = 0;
  float length = 1e-3F; // a code may rightly be zero
#pragma omp simd reduction(+ : change, length)
  for (Index j = 0; j < size; ++j) {
    const float relaxed = over_relaxation * free[j] + (1 - over_relaxation) * code[j];
    const float next = shrink(relaxed + multiplier[j], threshold[j]) * damping[j];
    change += (next - code[j]) * (next - code[j]) + (next - free[j]) * (next - free[j]);
    length += next * next;
    multiplier[j] += relaxed - next;
    code[j] = next;
    pull[j] = eta * (next - multiplier[j]);
  }
  return change / length;
}

/// The split x = z for a batch. The samples that are still running fill the first rows.
struct SplitCodes {
  SplitCodes(Mat damping, Mat thresholds, float eta)
      : damping(std::move(damping)), thresholds(std::move(thresholds)),
        codes(Mat::Zero(this->damping.rows(), this->damping.cols())), multipliers(codes),
        pulls(codes), free(codes), active(all_indices(codes.rows())), eta(eta) {}

  /// `x_step` fills the first rows of `free`. `violation` updates a row's other variables, which
  /// are rows of `carried`.
  DenseCodes run(Stopping stopping, std::vector<Mat*> carried,
                 const std::function<void(Index rows)>& x_step,
                 const std::function<float(Index row)>& violation) {
    DenseCodes result{Mat(codes.rows(), codes.cols()), {}};
    carried.insert(carried.end(), {&damping, &thresholds, &codes, &multipliers, &pulls});
    for (int sweep = 1; !active.empty(); ++sweep) {
      check_stop();
      x_step(std::ssize(active));
      for (Index i = std::ssize(active) - 1; i >= 0; --i) {
        const float change =
            update_codes(&free(i, 0), &damping(i, 0), &thresholds(i, 0), &codes(i, 0),
                         &multipliers(i, 0), &pulls(i, 0), codes.cols(), eta);
        const bool converged =
            std::max(violation(i), change) < stopping.tolerance * stopping.tolerance;
        if (converged || sweep == stopping.max_sweeps) {
          result.convergence.merge({converged, sweep});
          result.codes.row(active[i]) = codes.row(i);
          for (Mat* state : carried) {
            state->row(i) = state->row(std::ssize(active) - 1);
          }
          active[i] = active.back();
          active.pop_back();
        }
      }
    }
    return result;
  }

  Mat damping;
  Mat thresholds;
  Mat codes;       // z
  Mat multipliers; // w
  Mat pulls;
  Mat free; // x
  Indices active;
  float eta;
};

/// Codes in batches whose working arrays stay small.
DenseCodes in_batches(Index samples, Index atoms,
                      const std::function<DenseCodes(Index, Index)>& code) {
  DenseCodes all{Mat(samples, atoms), {}};
  if (samples <= 256 && samples * atoms <= 1 << 19) {
    return code(0, samples);
  }
  std::mutex merging;
  parallel_chunks(samples, std::clamp<Index>((1 << 19) / std::max<Index>(atoms, 1), 1, 512),
                  [&](Index first, Index size) {
                    const DenseCodes part = code(first, size);
                    all.codes.middleRows(first, size) = part.codes;
                    const std::scoped_lock lock(merging);
                    all.convergence.merge(part.convergence);
                  });
  return all;
}

} // namespace

LassoCoder LassoCoder::of_atoms(const Mat& atoms, float sparsity, Stopping stopping) {
  return {RidgeInverse::of_rows(atoms, lasso_split_weight(sparsity)), sparsity, stopping};
}

LassoCoder LassoCoder::of_gram(const Mat& gram, float sparsity, Stopping stopping) {
  return {RidgeInverse::of_gram(gram, lasso_split_weight(sparsity)), sparsity, stopping};
}

DenseCodes LassoCoder::code(const MatRef& correlations, const Mat& weights) const {
  const float eta = lasso_split_weight(sparsity_);
  return in_batches(correlations.rows(), correlations.cols(), [&](Index first, Index size) {
    Mat targets = correlations.middleRows(first, size);
    const Mat ones = Mat::Ones(size, targets.cols());
    SplitCodes split(
        ones, sparsity_ / eta * (weights.size() > 0 ? Mat(weights.middleRows(first, size)) : ones),
        eta);
    const auto x_step = [&](Index rows) {
      split.pulls.topRows(rows) += targets.topRows(rows);
      inverse_.apply(split.pulls.topRows(rows), split.free.topRows(rows));
    };
    return split.run(stopping_, {&targets}, x_step, [](Index) { return 0.0F; });
  });
}

RobustCoder::RobustCoder(const Mat& atoms, float beta, Stopping stopping)
    : atoms_(atoms), inverse_(RidgeInverse::of_rows(atoms, robust_split_weight)), beta_(beta),
      stopping_(stopping) {}

DenseCodes RobustCoder::local_codes(const MatRef& samples, const MatRef& penalties) const {
  return in_batches(samples.rows(), atoms_.rows(), [&](Index first, Index size) {
    return code(samples.middleRows(first, size), penalties.middleRows(first, size), 0);
  });
}

DenseCodes RobustCoder::sparse_codes(const MatRef& samples) const {
  return in_batches(samples.rows(), atoms_.rows(), [&](Index first, Index size) {
    return code(samples.middleRows(first, size), Mat::Zero(size, atoms_.rows()), 1);
  });
}

DenseCodes RobustCoder::code(const MatRef& samples, const MatRef& penalties, float sparsity) const {
  const float mu = 8 * beta_ * std::sqrt(static_cast<float>(samples.cols()));
  const float stiffness = mu * robust_split_weight;
  SplitCodes split(stiffness / (stiffness + 2 * penalties.array()),
                   Mat::Constant(penalties.rows(), penalties.cols(), sparsity / stiffness),
                   robust_split_weight);
  Mat targets = samples;
  Mat errors = Mat::Zero(samples.rows(), samples.cols());
  Mat multipliers = errors;
  const auto x_step = [&](Index rows) {
    multiply(targets.topRows(rows), atoms_, Transposed::right, split.pulls.topRows(rows), 1, 1);
    inverse_.apply(split.pulls.topRows(rows), split.free.topRows(rows));
    multiply(split.free.topRows(rows), atoms_, Transposed::neither, targets.topRows(rows));
  };
  return split.run(stopping_, {&targets, &errors, &multipliers}, x_step, [&](Index i) {
    return update_errors(samples.row(split.active[i]).data(), &targets(i, 0), &errors(i, 0),
                         &multipliers(i, 0), samples.cols(), beta_ / mu);
  });
}

} // namespace vicinal
