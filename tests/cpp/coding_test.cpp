#include "fixtures.hpp"
#include "solvers/coding/admm.hpp"
#include "solvers/coding/locality.hpp"
#include "solvers/coding/repair.hpp"
#include "solvers/coding/shortlist.hpp"

namespace vicinal {

TEST(Shortlist, MeetsTheOptimalityConditions) {
  const Mat atoms = Random(1).matrix(6, 12);
  const Mat sample = Random(2).matrix(1, 12);
  const NeighbourSearch search(atoms);
  const Mat code = shortlist_codes(sample, atoms, search.nearest(sample, 6), {0.1F, 1});

  // Under the constraint Σ x = 1, the gradient must be the same for every atom.
  const Row distances = search.squared_distances(sample);
  const Row gradient =
      times_t(Mat(times(code, atoms) - sample), atoms) +
      0.1F * distances.mean() * locality_penalties(distances, 1).cwiseProduct(code);
  EXPECT_NEAR(code.sum(), 1, 1e-5);
  EXPECT_LT(gradient.maxCoeff() - gradient.minCoeff(), 1e-4);
}

TEST(Shortlist, IgnoresSuspectValues) {
  const Mat atoms = Random(1).matrix(4, 20);
  const Mat planted{{0.4F, 0.3F, 0.5F, -0.2F}};
  Mat sample = times(planted, atoms);
  Mask suspect = Mask::Zero(1, 20);
  sample(0, 3) = 50;
  suspect(0, 3) = 1;
  const Neighbours all = NeighbourSearch(atoms).nearest(sample, 4);
  EXPECT_LT(gap(shortlist_codes(sample, atoms, all, {1e-5F, 100}, suspect), planted), 1e-3);
}

TEST(Shortlist, TheAtomsDistancesChangeNoCode) {
  const Mat atoms = Random(1).matrix(9, 30);
  const Mat samples = Random(2).matrix(2, 30);
  const NeighbourSearch search(atoms);
  const Mat distances = search.squared_distances(atoms);
  const Neighbours near = search.nearest(samples, 6);
  Mask suspect = Mask::Zero(2, 30);
  suspect(1, 3) = suspect(1, 17) = 1;
  EXPECT_LT(gap(shortlist_codes(samples, atoms, near, {0.1F, 1}, suspect, &distances),
                shortlist_codes(samples, atoms, near, {0.1F, 1}, suspect)),
            1e-4);
}

TEST(AllAtoms, RecoversPlantedCodesUnderGrossErrors) {
  Mat atoms = Random(3).matrix(10, 200);
  normalise_rows(atoms);
  const Mat planted = 0.5F * Random(4).matrix(3, 10);
  Mat samples = times(planted, atoms);
  samples.middleCols(40, 20).setConstant(0.5F);
  const auto result = RobustCoder(atoms, 4, {5000, 1e-4F}).local_codes(samples, Mat::Ones(3, 10));
  EXPECT_TRUE(result.convergence.converged);
  EXPECT_LT(gap(result.codes, planted), 5e-3);
}

TEST(Repair, RemovesPlantedErrors) {
  Mat clean = Planted(40, 3, 200).samples;
  normalise_rows(clean);
  Mat damaged = clean;
  Random random(5);
  for (float& value : damaged.reshaped()) {
    value = random.uniform() < 0.1F ? 0.4F : value;
  }
  const float damage = (damaged - clean).norm();
  EXPECT_LT((repair_against(learn_basis(clean, random), damaged, 3.5).samples - clean).norm(),
            0.05 * damage);
  EXPECT_LT((repair_together(damaged, 3.5, random) - clean).norm(), 0.2 * damage);
}

} // namespace vicinal
