#include "fixtures.hpp"
#include "tasks/classify/pool/spreading.hpp"

#include <numbers>
#include <set>

namespace vicinal {
namespace {

/// Its classes are interleaved, so that the first few points are one of each.
struct KnownPool {
  PoolGraph graph;
  Classes truth;

  [[nodiscard]] Classes labelled_at(const Indices& rows) const {
    Classes given{Indices(truth.of.size(), no_class), truth.count};
    for (const Index i : rows) {
      given.of[i] = truth.of[i];
    }
    return given;
  }

  [[nodiscard]] std::set<Index> classes_at(const Indices& rows) const {
    const Indices found = take(truth.of, rows);
    return {found.begin(), found.end()};
  }
};

KnownPool clustered_pool(Index per_class, Index count) {
  Planted data(per_class, count, 20);
  data.samples.rowwise() -= data.samples.colwise().mean().eval();
  data.samples.rowwise().normalize();
  return {PoolGraph(data.samples), data.classes};
}

/// Two half circles that reach into each other. The middle two points are their crowns.
KnownPool two_moons(Index size) {
  Mat points = 0.03F * Random(2).matrix(size, 2);
  Classes truth{{}, 2};
  for (Index i = 0; i < size; ++i) {
    const float angle =
        std::numbers::pi_v<float> * static_cast<float>(i) / static_cast<float>(size);
    const float side = i % 2 == 0 ? 1 : -1;
    points.row(i) += side * Row{{std::cos(angle) - 0.5F, std::sin(angle) - 0.2F}};
    truth.of.push_back(i % 2);
  }
  return {PoolGraph(points), truth};
}

TEST(Pool, WeightsAreSymmetricAndSumToTheDegrees) {
  const PoolGraph graph = clustered_pool(20, 3).graph;
  const Mat weights = graph.weights;
  EXPECT_LT(gap(weights, weights.transpose()), 1e-6);
  EXPECT_GE(weights.minCoeff(), 0);
  EXPECT_LT(gap(weights.rowwise().sum(), graph.degrees), 1e-4);
}

TEST(Pool, SpreadingSolvesItsLinearSystem) {
  const PoolGraph graph = clustered_pool(20, 3).graph;
  const Mat sources = Random(3).matrix(60, 70).cwiseMax(0); // more columns than one chunk has
  for (const float reach : {0.7F, 0.98F}) {
    Mat system = -Mat(graph.weights);
    system.diagonal() += graph.degrees / reach;
    const Mat exact = Cholesky<float>(system).solve(sources.transpose()).transpose();
    // The walk is cut short when about e⁻³ of it is left, so it falls short by that much.
    const Mat shortfall = exact - graph.spread(sources, reach);
    EXPECT_GT(shortfall.minCoeff(), -1e-3F * exact.maxCoeff()) << reach;
    EXPECT_LT(shortfall.norm(), 0.06F * exact.norm()) << reach;
  }
}

TEST(Pool, OneLabelNamesEachCluster) {
  const KnownPool pool = clustered_pool(25, 4);
  const Classes given = pool.labelled_at({0, 1, 2, 3});
  Random random(0);
  const Prior none{Mat::Ones(100, 4)};
  const Mat shares = class_shares(pool.graph, given, none, random);
  EXPECT_GE(shares.minCoeff(), 0);
  EXPECT_LT(gap(shares.rowwise().sum(), Mat::Ones(100, 1)), 1e-5);
  const Classes guessed = completed_classes(shares, given);
  EXPECT_EQ(guessed.of, pool.truth.of);
  EXPECT_LT(bootstrap_error(pool.graph, given, guessed, none, random), 0.02);
}

TEST(Pool, LabelsFollowTheMoonsWhereTheNearestLabelIsWrong) {
  const KnownPool pool = two_moons(300);
  const Mat& points = pool.graph.points;
  Random random(0);
  const Classes given = pool.labelled_at({150, 151});
  const Classes guessed =
      completed_classes(class_shares(pool.graph, given, {Mat::Ones(300, 2)}, random), given);
  int right = 0;
  int right_by_distance = 0;
  for (Index i = 0; i < 300; ++i) {
    const auto distance = [&](Index to) { return (points.row(i) - points.row(150 + to)).norm(); };
    right += guessed.of[i] == i % 2 ? 1 : 0;
    right_by_distance += distance(i % 2) < distance(1 - i % 2) ? 1 : 0;
  }
  EXPECT_LT(right_by_distance, 260);
  EXPECT_GT(right, 285);
}

TEST(Pool, AGivenLabelOutranksTheGuess) {
  const Mat shares{{0.9F, 0.1F}, {0.9F, 0.1F}, {0.2F, 0.8F}};
  EXPECT_EQ(completed_classes(shares, {{1, no_class, no_class}, 2}).of, (Indices{1, 0, 1}));
}

TEST(Pool, TheFirstSuggestionsAreOneOfEachCluster) {
  const KnownPool pool = clustered_pool(20, 5);
  Random random(0);
  const Indices chosen = best_to_label(pool.graph, {Indices(100, no_class), 0}, 5, random);
  EXPECT_EQ(chosen.size(), 5);
  EXPECT_EQ(pool.classes_at(chosen).size(), 5);
}

TEST(Pool, SuggestionsGoToTheClustersWithoutALabel) {
  const KnownPool pool = clustered_pool(20, 5);
  Classes given = pool.labelled_at({0, 1, 2});
  given.count = 3;
  Random random(0);
  EXPECT_EQ(pool.classes_at(best_to_label(pool.graph, given, 2, random)), (std::set<Index>{3, 4}));

  Indices all = best_to_label(pool.graph, given, 1000, random);
  all.insert(all.end(), {0, 1, 2});
  std::ranges::sort(all);
  EXPECT_EQ(all, all_indices(100)) << "each unlabelled sample once, and no other";
}

} // namespace
} // namespace vicinal
