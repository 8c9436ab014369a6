#include "fixtures.hpp"
#include "pipeline/fusion.hpp"
#include "pipeline/selection/softmax.hpp"

namespace vicinal {

TEST(Fusion, FollowsItsFormula) {
  const auto prediction = [](const Mat& scores, float familiarity) {
    const Row own = Row::Constant(scores.rows(), familiarity);
    return Prediction{scores, own, 1 - own.array()};
  };
  const Evidence given{"", {0, 1}, {}, {{1, {}, prediction(Mat{{1, 0}, {1, 0}}, 0.2F)}}};
  const Evidence corrected{"c",
                           {1},
                           {{"a", Row{{2}}}, {"unknown", Row{{9}}}},
                           {{3, {{"b", Row{{1}}}}, prediction(Mat{{0, 1}}, 0.7F)}}};
  const Prediction fused = fuse({given, corrected}, 2, {{{"a", 0.5F}, {"b", -2}}, {{"c", 0.25F}}});
  const float weight = 3 * std::exp(0.5F * 2 - 2 - 0.25F);
  EXPECT_LT(gap(fused.scores, Mat{{1, 0}, {1 / (1 + weight), weight / (1 + weight)}}), 1e-6);
  const float familiarity = (0.2F + 0.7F * weight) / (1 + weight);
  EXPECT_LT(gap(fused.familiarity, Mat{{0.2F, familiarity}}), 1e-6);
  EXPECT_LT(gap(fused.residual, Mat{{0.8F, 1 - familiarity}}), 1e-6);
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
