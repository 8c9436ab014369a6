#include "solvers/dictionary/ksvd.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"
#include "solvers/coding/pursuit.hpp"

namespace vicinal {
namespace {

VICINAL_VECTORISED void add_multiple(float factor, const float* from, Index size,
                                     float* __restrict to) {
  for (Index j = 0; j < size; ++j) {
    to[j] += factor * from[j];
  }
}

/// Gives the residual back its old part, and takes its projection on the new atom off.
VICINAL_VECTORISED void exchange_atom(float weight, const float* old_atom, const float* atom,
                                      Index size, float* __restrict residual) {
  float projection = 0;
#pragma omp simd reduction(+ : projection)
  for (Index j = 0; j < size; ++j) {
    residual[j] += weight * old_atom[j];
    projection += residual[j] * atom[j];
  }
  for (Index j = 0; j < size; ++j) {
    residual[j] -= projection * atom[j];
  }
}

using CodesByAtom = Eigen::SparseMatrix<float, Eigen::ColMajor, Index>;

/// One step of the power method stands for each singular value decomposition.
void update_atoms(Mat& atoms, const CodesByAtom& codes, Mat& residuals) {
  for (Index a = 0; a < atoms.rows(); ++a) {
    const Row old_atom = atoms.row(a);
    Row atom = Row::Zero(atoms.cols());
    float energy = 0;
    for (CodesByAtom::InnerIterator use(codes, a); use; ++use) {
      add_multiple(use.value(), &residuals(use.row(), 0), atom.size(), atom.data());
      energy += use.value() * use.value();
    }
    if (energy > 0) {
      atoms.row(a) = (atom / energy + old_atom).normalized();
    }
    for (CodesByAtom::InnerIterator use(codes, a); use; ++use) {
      exchange_atom(use.value(), old_atom.data(), &atoms(a, 0), atom.size(),
                    &residuals(use.row(), 0));
    }
  }
}

/// An atom that nobody uses, or that repeats another, becomes a sample that is explained worst.
void replace_idle_atoms(Mat& atoms, const CodesByAtom& codes, const MatRef& samples,
                        const Mat& residuals) {
  Eigen::VectorXf errors = residuals.rowwise().squaredNorm();
  const float negligible = 1e-6F * samples.rowwise().squaredNorm().mean();
  const Mat likeness = row_gram(atoms).cwiseAbs();
  for (Index a = 0, worst = 0; a < atoms.rows(); ++a) {
    const bool idle =
        codes.col(a).nonZeros() == 0 || (likeness.row(a).head(a).array() > 0.99F).any();
    if (idle && errors.maxCoeff(&worst) > negligible) {
      atoms.row(a) = samples.row(worst).normalized();
      errors[worst] = 0;
    }
  }
}

} // namespace

Mat ksvd(const MatRef& samples, Mat atoms, Index nonzeros, int rounds) {
  normalise_rows(atoms);
  for (int round = 0; round < rounds; ++round) {
    report_progress("learning the dictionary", round, rounds);
    const Codes codes = Pursuit(atoms, nonzeros).code(samples);
    const CodesByAtom by_atom = codes;
    Mat residuals = samples - codes * atoms;
    update_atoms(atoms, by_atom, residuals);
    if (round + 1 < rounds) {
      replace_idle_atoms(atoms, by_atom, samples, residuals);
    }
  }
  return atoms;
}

} // namespace vicinal
