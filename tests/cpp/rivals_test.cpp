#include "fixtures.hpp"
#include "solvers/dictionary/dpl.hpp"
#include "solvers/dictionary/fddl.hpp"

namespace vicinal {
namespace {

struct Problem : Planted {
  Problem(Index features) : Planted(8, 3, features) {
    samples += Random(7).matrix(24, features);
    normalise_rows(samples);
    dictionary = cluster_classes(samples, classes, 3, 0);
  }

  Dictionary dictionary;
};

double fddl_objective(const Problem& p, const Mat& codes, FisherPenalty penalty) {
  const Mat& atoms = p.dictionary.atoms;
  const Mat means = p.classes.means(codes);
  double fidelity = (p.samples - times(codes, atoms)).squaredNorm();
  double fisher = codes.squaredNorm();
  for (Index i = 0; i < codes.rows(); ++i) {
    const Index own = p.classes.of[i];
    for (Index c = 0; c < 3; ++c) {
      const Row part = times(codes.block(i, 3 * c, 1, 3), atoms.middleRows(3 * c, 3));
      fidelity += c == own ? (p.samples.row(i) - part).squaredNorm() : part.squaredNorm();
    }
    fisher += (codes.row(i) - means.row(own)).squaredNorm() -
              (means.row(own) - column_means(codes)).squaredNorm();
  }
  return fidelity / 2 + penalty.sparsity * codes.cwiseAbs().sum() + penalty.fisher * fisher / 2;
}

/// With the best codes for these two dictionaries.
double dpl_objective(const Problem& p, const Mat& analysis, PairWeights weights) {
  double total = weights.ridge * analysis.squaredNorm();
  for (Index c = 0; c < 3; ++c) {
    const Mat own = take_rows(p.samples, p.classes.members()[c]);
    const Mat atoms = p.dictionary.atoms.middleRows(3 * c, 3);
    const Mat guess = times_t(own, analysis.middleRows(3 * c, 3));
    const Mat codes =
        Cholesky(row_gram(atoms), weights.tau).solve(times_t(own, atoms) + weights.tau * guess);
    const double others =
        times_t(p.samples, analysis.middleRows(3 * c, 3)).squaredNorm() - guess.squaredNorm();
    total += (own - times(codes, atoms)).squaredNorm() +
             weights.tau * (guess - codes).squaredNorm() + weights.lambda * others;
  }
  return total;
}

} // namespace

TEST(Lasso, MeetsTheOptimalityConditions) {
  for (const Index count : {1, 8, 50}) { // the last takes Woodbury's identity
    Mat atoms = Random(1).matrix(count, 12);
    normalise_rows(atoms);
    const Mat samples = Random(2).matrix(4, 12);
    const auto [codes, outcome] =
        LassoCoder::of_atoms(atoms, 0.1F, {20'000, 1e-5F}).code(times_t(samples, atoms));
    const Mat slopes = times_t(Mat(samples - times(codes, atoms)), atoms);
    EXPECT_TRUE(outcome.converged);
    EXPECT_LT(slopes.cwiseAbs().maxCoeff(), 0.101);
    EXPECT_LT(gap(slopes.cwiseProduct(codes), 0.1F * codes.cwiseAbs()), 1e-3);
  }
}

TEST(RobustLasso, RecoversAPlantedSparseCode) {
  Mat atoms = Random(3).matrix(150, 100);
  normalise_rows(atoms);
  Mat planted = Mat::Zero(1, 150);
  planted.middleCols(20, 3) << 0.5F, -0.7F, 0.4F;
  Mat sample = times(planted, atoms);
  sample.leftCols(8).setConstant(0.6F);
  EXPECT_LT(gap(RobustCoder(atoms, 1, {20'000, 1e-4F}).sparse_codes(sample).codes, planted), 5e-3);
}

TEST(Fddl, EachStepLowersTheObjective) {
  constexpr FisherPenalty penalty{0.01F, 0.1F};
  Problem p(20);
  Mat codes = Mat::Zero(24, 9);
  for (int round = 0; round < 5; ++round) {
    const double before = fddl_objective(p, codes, penalty);
    codes = fisher_codes(p.dictionary, p.samples, p.classes, codes, penalty, {5000, 1e-5F}).codes;
    const double between = fddl_objective(p, codes, penalty);
    fisher_atoms(p.dictionary, p.samples, p.classes, codes);
    EXPECT_LT(between, before);
    EXPECT_LT(fddl_objective(p, codes, penalty), between);
  }
  EXPECT_LT(p.dictionary.atoms.rowwise().norm().maxCoeff(), 1.0001);
}

TEST(Dpl, EachRoundLowersTheObjective) {
  constexpr PairWeights weights{0.05F, 3e-3F, 1e-3F};
  for (const Index features : {6, 40}) { // either side of the class size
    double before = INFINITY;
    for (int rounds = 1; rounds < 6; ++rounds) {
      Problem p(features);
      const Mat analysis = learn_pairs(p.dictionary, p.samples, p.classes, weights, rounds);
      const double after = dpl_objective(p, analysis, weights);
      EXPECT_LT(after, before);
      before = after;
    }
  }
}

} // namespace vicinal
