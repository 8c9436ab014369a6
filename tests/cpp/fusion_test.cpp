#include "fixtures.hpp"
#include "pipeline/familiarity.hpp"
#include "pipeline/selection/softmax.hpp"

namespace vicinal {

TEST(Fusion, FollowsItsFormula) {
  const Ensemble ensemble{
      .kind = nullptr,
      .members = {{{"v"}, nullptr, 1}, {{"w"}, nullptr, 3}},
      .gate = {{{"mending.a", 0.5F}, {"familiarity", -2}}, {{"mending", 0.25F}}}};
  const auto vote = [](Index member, const Mat& scores, float familiarity) {
    return Vote{member,
                {scores, Row::Constant(scores.rows(), familiarity), Row::Ones(scores.rows())}};
  };
  Hypothesis mended = Hypothesis::of(Mat(1, 0));
  mended.step = Step::mending;
  mended.features = {{"a", Row{{2}}}, {"unknown", Row{{9}}}};
  const Inference inference{
      2,
      {ensemble.weighed(Hypothesis::of(Mat(2, 0)), {0, 1}, {vote(0, Mat{{1, 0}, {1, 0}}, 1)}),
       ensemble.weighed(mended, {1}, {vote(1, Mat{{0, 1}}, 0.7F)})}};
  const float weight = 3 * std::exp(0.5F * 2 - 2 * std::log(0.7F) - 0.25F);
  EXPECT_LT(gap(inference.values(), Mat{{1, 0}, {1 / (1 + weight), weight / (1 + weight)}}), 1e-6);
}

TEST(Familiarity, ACoverExcusesItsTracesButNoViewThatItLeavesUnexplained) {
  const Ensemble ensemble{.kind = nullptr, .members = {{{"v"}, nullptr}, {{"w"}, nullptr}}};
  const Mat scores{{1, 0}, {1, 0}};
  // Both queries have the same mean residual, which in the second is all of one view.
  const std::vector<Vote> votes{{0, {scores, Row::Constant(2, 0.5F), Row{{5, 25}}}},
                                {1, {scores, Row::Constant(2, 0.5F), Row{{5, 1}}}}};
  Hypothesis hypothesis = Hypothesis::of(Mat(2, 0));
  const Evidence given = ensemble.weighed(hypothesis, {0, 1}, votes);
  hypothesis.step = Step::uncovering;
  hypothesis.features = {{"area", Row::Constant(2, 0.2F)}};
  const Evidence uncovered = ensemble.weighed(hypothesis, {0, 1}, votes);

  const Mat before = novelty_measures({2, {given}}, scores, 1);
  const Mat after = novelty_measures({2, {given, uncovered}}, scores, 1);
  EXPECT_LT(after(0, 0), before(0, 0) - 0.5F);
  EXPECT_LT(gap(after.row(1), before.row(1)), 1e-5);
}

TEST(Fusion, TheMultinomialFitFindsPlantedCoefficients) {
  Random random(1);
  const std::vector<Mat> terms{random.matrix(4000, 3), random.matrix(4000, 3)};
  const Mat shares = softmax(Mat(3 * terms[0] + terms[1]), 1);
  Indices truth;
  for (const auto& row : shares.rowwise()) {
    const float draw = random.uniform();
    truth.push_back(draw < row[0] ? 0 : draw < row[0] + row[1] ? 1 : 2);
  }
  EXPECT_LT(gap(fit_softmax(terms, truth, Row::Ones(2), 0), Mat{{3, 1}}), 0.2);
}

} // namespace vicinal
