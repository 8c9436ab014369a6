#include "fixtures.hpp"
#include "numeric/subspace.hpp"
#include "solvers/dictionary/low_rank.hpp"
#include "solvers/dictionary/ridge_classifier.hpp"

namespace vicinal {

TEST(LowRank, SeparatesAPlantedMatrixFromSparseErrors) {
  Random random(1);
  const Mat planted = 0.1F * times(random.matrix(60, 2), random.matrix(2, 100));
  Mat samples = planted;
  for (float& value : samples.reshaped()) {
    value += random.uniform() < 0.05F ? 0.3F : 0.0F;
  }
  Mat atoms = samples;
  EXPECT_TRUE(solve_low_rank({samples, {}, {}, 1, 500, 1e-5F, 1.05F}, atoms).converged);
  EXPECT_LT(gap(atoms, planted), 0.01);
}

TEST(LowRank, NoNearbyDictionaryIsBetter) {
  Random random(2);
  const Mat samples = random.matrix(9, 16);
  const LowRankProblem problem{
      samples, random.matrix(9, 4), 0.1F * row_gram(random.matrix(4, 4)), 0.3F, 3000, 1e-6F, 1.01F};
  const auto objective = [&](const Mat& atoms) {
    return problem.alpha * principal_axes(atoms.cast<double>()).values.cwiseSqrt().sum() +
           (samples - times(problem.codes, atoms)).cwiseAbs().sum() / 4 +
           times(problem.penalty, atoms).cwiseProduct(atoms).sum();
  };
  Mat atoms = random.matrix(4, 16);
  solve_low_rank(problem, atoms);
  for (int trial = 0; trial < 50; ++trial) {
    EXPECT_LT(objective(atoms), objective(atoms + 0.01F * random.matrix(4, 16)));
  }
}

TEST(RidgeClassifier, SolvesTheNormalEquations) {
  const Mat codes = Random(3).matrix(30, 8);
  const Classes classes = Planted(10, 3, 1).classes;
  const Mat targets = t_times(Mat(classes.indicator()), codes);
  const Mat expected = Cholesky(column_gram(codes), 0.5F).solve(targets).transpose();
  EXPECT_LT(gap(fit_ridge_classifier(codes.sparseView(), classes, 0.5, 100).weights, expected),
            1e-3);
}

} // namespace vicinal
