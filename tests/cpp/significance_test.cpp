#include "fixtures.hpp"
#include "tools/evaluation/significance.hpp"

namespace vicinal {
namespace {

/// Two nearest-neighbour classifiers, each on its own noisy measurement of the same specimens.
struct Contest {
  Index per_class;
  float separation;
  Index repeats;
  /// How much wider apart the second one sees the classes.
  float lead = 0;

  [[nodiscard]] double p_value(Random& random) const {
    constexpr Index count = 3;
    constexpr Index trained = 5;
    constexpr Index features = 6;
    Classes classes{{}, count};
    std::array seen{random.matrix(count * per_class, features),
                    random.matrix(count * per_class, features)};
    for (Index i = 0; i < count * per_class; ++i) {
      classes.of.push_back(i % count);
      seen[0](i, i % count) += separation;
      seen[1](i, i % count) += separation + lead;
    }
    std::array<std::vector<Run>, 2> runs;
    std::vector<Indices> tested(repeats);
    for (Indices& test : tested) {
      Indices train;
      for (const Indices& members : classes.members()) {
        for (Index k = 0; const Index i : random.shuffled(members)) {
          (k++ < trained ? train : test).push_back(i);
        }
      }
      for (const int m : {0, 1}) {
        Run& run = runs[m].emplace_back();
        for (const Index i : test) {
          const Index nearest = std::ranges::min(
              train, {}, [&](Index j) { return (seen[m].row(i) - seen[m].row(j)).squaredNorm(); });
          run.right.push_back(classes.of[nearest] == classes.of[i]);
          run.accuracy += run.right.back() ? 1.0 / static_cast<double>(test.size()) : 0;
        }
      }
    }
    return paired_p_value(runs[0], runs[1], tested, trained / static_cast<double>(per_class));
  }

  [[nodiscard]] double share_significant() const {
    constexpr int sets = 300;
    Random random(1);
    double found = 0;
    for (int set = 0; set < sets; ++set) {
      found += p_value(random) < 0.05 ? 1 : 0;
    }
    return found / sets;
  }
};

TEST(Significance, SeldomTellsEqualMethodsApart) {
  for (const Contest& contest :
       {Contest{10, 1.5F, 10}, Contest{10, 0, 10}, Contest{20, 1.5F, 10}, Contest{8, 1.5F, 30}}) {
    EXPECT_LE(contest.share_significant(), 0.06) << contest.per_class << " " << contest.repeats;
  }
}

TEST(Significance, FindsARealLead) {
  EXPECT_GT((Contest{20, 1.5F, 10, 1.5F}).share_significant(), 0.7);
}

} // namespace
} // namespace vicinal
