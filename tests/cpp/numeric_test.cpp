#include "base/parallel.hpp"
#include "fixtures.hpp"
#include "numeric/neighbours.hpp"
#include "numeric/nnls.hpp"
#include "numeric/shrink.hpp"
#include "numeric/subspace.hpp"

namespace vicinal {

TEST(NonnegativeLeastSquares, MeetsTheOptimalityConditions) {
  Random random(3);
  for (int trial = 0; trial < 50; ++trial) {
    // Every other problem has more atoms than values.
    const MatD atoms = random.matrix(12, trial % 2 == 0 ? 30 : 8).cast<double>();
    const MatD gram = row_gram(atoms);
    const RowD products = times_t(MatD(random.matrix(1, atoms.cols()).cast<double>()), atoms);
    const RowD code = nonnegative_least_squares(gram, products);
    const RowD gradient = products - code.lazyProduct(gram);
    EXPECT_GE(code.minCoeff(), 0);
    EXPECT_LT(gradient.maxCoeff(), 1e-4);
    EXPECT_NEAR(gradient.dot(code), 0, 1e-4);
  }
}

TEST(Blas, ProductsMatchTheDefinition) {
  Random random(1);
  for (const Index n : {1, 2, 7, 131}) {
    const Mat a = random.matrix(n, 5);
    const Mat b = random.matrix(5, n + 1);
    const Mat expected = a.lazyProduct(b);
    EXPECT_LT(gap(times(a, b), expected), 1e-5);
    EXPECT_LT(gap(times_t(a, Mat(b.transpose())), expected), 1e-5);
    EXPECT_LT(gap(t_times(Mat(a.transpose()), b), expected), 1e-5);
    EXPECT_LT(gap(row_gram(a), a.lazyProduct(a.transpose())), 1e-5);
  }
}

TEST(Blas, VectorAndSplitProductsMatchTheirFactors) {
  const Context context{.threads = 2};
  const RunScope scope(context);
  Random random(8);
  // One row goes to gemv. The others are large enough to be split, by rows and by columns.
  for (const auto [rows, inner, cols] :
       {std::array<Index, 3>{1, 40, 30}, {1300, 60, 300}, {300, 60, 1300}}) {
    const Mat a = random.matrix(rows, inner);
    const Mat b = random.matrix(inner, cols);
    const Mat probe = random.matrix(cols, 1);
    const Mat expected = a.lazyProduct(Mat(b.lazyProduct(probe))); // Freivalds' check
    for (const Mat& product :
         {times(a, b), times_t(a, Mat(b.transpose())), t_times(Mat(a.transpose()), b)}) {
      EXPECT_LT(gap(product.lazyProduct(probe), expected), 2e-3) << rows;
    }
  }
}

TEST(Blas, CholeskyBearsAMatrixOfRounding) {
  const Mat noise{{1e-30F, 1e-7F}, {1e-7F, 1e-30F}};
  EXPECT_TRUE(Cholesky(noise).inverse().allFinite());
}

TEST(Blas, CholeskyFindsAPlantedSolution) {
  Random random(2);
  for (const Index n : {1, 2, 9, 140}) {
    const Mat system = row_gram(random.matrix(n, 3 * n + 2));
    const Mat planted = random.matrix(3, n);
    EXPECT_LT(gap(Cholesky(system).solve(times(planted, system)), planted), 1e-3);
  }
}

TEST(Shrink, LowersEachSingularValue) {
  const Mat left = principal_axes(Random(3).matrix(3, 5).cast<double>()).vectors.cast<float>();
  const Mat right = principal_axes(Random(4).matrix(3, 8).cast<double>()).vectors.cast<float>();
  const auto with = [&](const Eigen::Vector3f& singular) {
    return t_times(left, Mat(singular.asDiagonal() * right));
  };
  EXPECT_LT(gap(shrink_singular_values(with({5, 2, 0.5}), 1), with({4, 1, 0})), 1e-4);
}

TEST(Neighbours, MatchSortingEveryDistance) {
  const Mat points = Random(5).matrix(700, 4);
  const Mat queries = Random(6).matrix(5, 4);
  const Neighbours found = NeighbourSearch(points).nearest(queries, 6);
  for (Index q = 0; q < queries.rows(); ++q) {
    Indices order = all_indices(points.rows());
    std::ranges::sort(order, {}, [&](Index i) { return (points.row(i) - queries.row(q)).norm(); });
    for (Index k = 0; k < 6; ++k) {
      EXPECT_EQ(found[q].at(k).index, order[k]);
    }
  }
}

TEST(Neighbours, TheForestFindsMostOfTheExactOnes) {
  const Mat points = Random(7).matrix(4000, 5);
  const Neighbours exact = NeighbourSearch(points).nearest(points, 3, std::not_equal_to());
  const Neighbours found = nearest_within(points, 3, std::not_equal_to());
  Index hits = 0;
  for (Index i = 0; i < points.rows(); ++i) {
    hits += found[i].at(2).index == exact[i][2].index ? 1 : 0;
  }
  EXPECT_GT(hits, 3800);
}

TEST(Threads, AWorkersErrorReachesTheCaller) {
  const Context context{.threads = 4};
  const RunScope scope(context);
  const auto task = [](Index i) {
    if (i == 77) {
      throw Error("from a worker");
    }
  };
  EXPECT_EQ(complaint([&] { parallel_for(100, task); }), "from a worker");
}

} // namespace vicinal
