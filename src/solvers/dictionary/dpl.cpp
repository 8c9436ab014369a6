#include "solvers/dictionary/dpl.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"
#include "numeric/ridge.hpp"
#include "solvers/dictionary/bounded_atoms.hpp"

namespace vicinal {

Mat learn_pairs(Dictionary& dictionary, const MatRef& samples, const Classes& classes,
                PairWeights weights, int rounds) {
  const float tau = weights.tau;
  const float excess = tau - weights.lambda;
  const auto members = classes.members();
  const auto owned = dictionary.classes.members();

  // P = τ Aᵀ Y (M + (τ - λ) Yᵀ Y)⁻¹, where all classes share M = λ · scatter + ridge · I.
  const bool small_classes = classes.largest() < samples.cols();
  const Mat shared = small_classes
                         ? Mat(ridge_dual(samples, weights.ridge / weights.lambda) / weights.lambda)
                         : Mat(weights.lambda * column_gram(samples));
  const auto code_to_analysis = [&](const Mat& own, const Indices& rows) -> Mat {
    if (!small_classes) {
      return tau * Cholesky(Mat(shared + excess * column_gram(own)), weights.ridge).solve(own);
    }
    const Mat dual = take_rows(shared, rows); // Woodbury's identity
    return tau * times(Cholesky(Mat(excess * times_t(dual, own)), 1.0F).inverse(), dual);
  };

  Mat analysis(dictionary.atoms.rows(), samples.cols());
  parallel_for(classes.count, [&](Index c) {
    const Mat own = take_rows(samples, members[c]);
    const Mat to_analysis = code_to_analysis(own, members[c]);
    Mat atoms = take_rows(dictionary.atoms, owned[c]);
    Mat p = Mat::Zero(atoms.rows(), atoms.cols());
    for (int round = 0; round < rounds; ++round) {
      const Mat codes = Cholesky(row_gram(atoms), tau).solve(times_t(own, Mat(atoms + tau * p)));
      p = t_times(codes, to_analysis);
      descend_atoms(atoms, column_gram(codes), t_times(codes, own), 1);
    }
    dictionary.atoms(owned[c], Eigen::all) = atoms;
    analysis(owned[c], Eigen::all) = p;
  });
  return analysis;
}

} // namespace vicinal
