#include "fixtures.hpp"
#include "tasks/classify/library/unmixing.hpp"

namespace vicinal {
namespace {

class Unmixing : public testing::Test {
protected:
  static constexpr Index points = 400;
  static constexpr float width = 3;

  /// Spectra of eight peaks each, some of which overlap those of others.
  static Mat substances(Index count, int seed) {
    Random random(seed);
    const Row axis = Row::LinSpaced(points, 0, points - 1);
    Mat spectra = Mat::Zero(count, points);
    for (Index peak = 0; peak < 8 * count; ++peak) {
      const float centre = 15 + (points - 30) * random.uniform();
      const float height = 0.3F + random.uniform();
      spectra.row(peak / 8).array() +=
          height * (((axis.array() - centre) / width).square() / -2).exp();
    }
    return spectra;
  }

  [[nodiscard]] Mat blend(const Row& amounts) const {
    return times(Mat(amounts), library) + 0.002F * Random(5).matrix(1, points);
  }

  /// Checks the shares, and that the absent substances have none at all.
  void expect_planted(const Mixture& found, float tolerance) const {
    const Row shares = unmixer.shares(found);
    EXPECT_LT(gap(shares, planted), tolerance) << shares;
    EXPECT_TRUE(((shares.array() > 0) == (planted.array() > 0)).all()) << shares;
  }

  const Mat library = substances(6, 1);
  const Unmixer unmixer{library, {all_indices(6), 6}, width};
  const Row planted{{0.5F, 0, 0.35F, 0, 0, 0.15F}};
};

TEST_F(Unmixing, RecoversTheSharesAndTheScale) {
  const Mixture found = unmixer(blend(3 * planted)).front();
  expect_planted(found, 0.005F);
  EXPECT_NEAR(found.amounts.sum(), 3, 0.02);
  EXPECT_LT(found.unexplained, 0.01);
  EXPECT_GT(found.gain, 10);
}

TEST_F(Unmixing, APureSubstanceIsNoMixture) {
  const std::vector<Mixture> found = unmixer(library + 0.01F * Random(6).matrix(6, points));
  ASSERT_EQ(found.size(), 6);
  for (Index i = 0; i < 6; ++i) {
    EXPECT_EQ(found[i].references, Indices{i});
    EXPECT_NEAR(found[i].gain, 1, 0.01);
  }
}

TEST_F(Unmixing, IgnoresABaseline) {
  const Row along = Row::LinSpaced(points, 0, 1);
  const Row baseline = 5 + 0.6F * along.array() - 0.4F * along.array().square();
  expect_planted(unmixer(blend(planted) + baseline).front(), 0.02F);
}

TEST_F(Unmixing, LeavesOutWhatASignalLacks) {
  Mat signal = blend(planted);
  signal.leftCols(70).setConstant(NAN);
  signal.middleCols(220, 40).setConstant(NAN);
  const Mixture found = unmixer(signal).front();
  expect_planted(found, 0.06F); // the wide slopes beside a gap reach into it
  EXPECT_LT(found.unexplained, 0.05);
}

TEST_F(Unmixing, AddsUpTheReferencesOfOneClass) {
  const Unmixer by_class(library, {{0, 1, 0, 1, 2, 2}, 3}, width);
  const Row shares = by_class.shares(by_class(blend(planted)).front());
  EXPECT_LT(gap(shares, Row{{0.85F, 0, 0.15F}}), 0.005) << shares;
}

TEST_F(Unmixing, SaysThatAStrangerOrABlankIsUnexplained) {
  for (const Mat& signal : {substances(1, 7), Mat(Mat::Zero(1, points))}) {
    const Mixture found = unmixer(signal).front();
    EXPECT_GT(found.unexplained, 0.5);
    EXPECT_NEAR(unmixer.shares(found).sum(), 1, 1e-5);
  }
}

} // namespace
} // namespace vicinal
