#include "fixtures.hpp"
#include "solvers/projection/discriminant.hpp"
#include "solvers/projection/graph.hpp"

#include <numbers>

namespace vicinal {

TEST(Graph, GeodesicsFollowTheEdges) {
  const MatD points{{0, 0}, {3, 0}, {3, 4}, {100, 0}};
  const Graph edges = undirected({{{0, 1}}, {{0, 2}}, {}, {}});
  const Mat squares = squared_geodesics(squared_lengths(edges, points));
  EXPECT_FLOAT_EQ(squares(0, 2), 7 * 7);
  EXPECT_FLOAT_EQ(squares(3, 0), 14 * 14);
}

TEST(Slsda, KeepsTheSpreadThatLsdaGivesUpInTwoDimensions) {
  Mat samples(48, 2);
  for (Index i = 0; i < 21; ++i) {
    samples.row(i) << 0.2F, static_cast<float>(i - 10) / 10;
  }
  samples.middleRows(21, 3) << 1.2F, 0, 2.45F, 0, 3.95F, 0;
  samples.bottomRows(24) << -samples.col(0).head(24), samples.col(1).head(24).array() + 0.05F;
  Labels labels(24, "a");
  labels.resize(48, "b");
  const auto degrees_from_x = [&](const char* method) {
    const Model model =
        fit({viewed(samples), labels}, method, {{"tune", false}, {"scaling", "none"}}).model;
    return std::acos(std::abs(model.arrays().at("components").data[0])) * 180 / std::numbers::pi;
  };
  EXPECT_NEAR(degrees_from_x("lsda"), 89.4, 0.3);
  EXPECT_NEAR(degrees_from_x("slsda"), 2.2, 0.3);
}

TEST(Discriminant, AxesSolveTheirEigenproblemInEveryShape) {
  // Fewer samples than features, fewer features than samples, and fewer features than classes.
  for (const Index features : {40, 12, 4}) {
    const Planted data(3, 8, features);
    const Mat samples = data.samples / 255;
    const Mat means = take_rows(data.classes.means(samples), data.classes.of);
    Mat within = column_gram(Mat(samples - means));
    within.diagonal().array() +=
        0.1F * within.trace() / static_cast<float>(std::min(samples.rows() - 1, features));
    const Mat axes = discriminant_axes(samples, data.classes, 0.1F);
    Mat left = times(axes, column_gram(Mat(means.rowwise() - column_means(samples))));
    Mat right = times(axes, within);
    normalise_rows(left);
    normalise_rows(right);
    EXPECT_EQ(axes.rows(), std::min<Index>(7, features));
    EXPECT_LT(gap(left, right), 1e-3);
  }
}

TEST(Projections, TheUnsupervisedOnesNeedNoLabels) {
  const Planted data(10, 3, 40);
  for (const char* method : {"pca", "lpp", "npe", "isop", "ae", "lcae"}) {
    const Model model = fit({viewed(data.samples)}, method, {{"n_components", 2}}).model;
    EXPECT_EQ(model.transform(viewed(data.samples)).cols, 2);
    EXPECT_THAT(complaint([&] { accuracy(model, data); }), HasSubstr("without labels"));
  }
}

TEST(Projections, StateTheirLimits) {
  EXPECT_THAT(complaint([] { fit(Planted(5, 3, 40), "lda", {{"n_components", 3}}); }),
              HasSubstr("the limit is 2"));
  EXPECT_THAT(complaint([] { fit(Planted(2501, 2, 2), "isop"); }), HasSubstr("limit is 5000"));
}

} // namespace vicinal
