#include "fixtures.hpp"
#include "numeric/lbfgs.hpp"
#include "solvers/autoencoder/network.hpp"
#include "solvers/autoencoder/svm.hpp"

namespace vicinal {

TEST(Lbfgs, FindsTheBottomOfRosenbrocksValley) {
  const auto valley = [](const Row& p, Row& gradient) {
    const float off = p[1] - p[0] * p[0];
    gradient << -400 * p[0] * off - 2 * (1 - p[0]), 200 * off;
    return 100.0 * off * off + (1.0 - p[0]) * (1.0 - p[0]);
  };
  Row point{{-1.2F, 1}};
  EXPECT_TRUE(minimise(valley, point, 1000, 1e-7F).converged);
  EXPECT_LT(gap(point, Row::Ones(2)), 1e-3);
}

TEST(Network, GradientMatchesFiniteDifferences) {
  Random random(1);
  const Mat inputs = random.matrix(6, 5);
  const Mat targets = random.matrix(6, 5).cwiseAbs();
  const Network network(5, 3);
  const Row point = network.start(Row::Constant(5, 0.3F), random);
  Row gradient(point.size());
  Row unused(point.size());
  network.loss(point, inputs, targets, 0.1F, gradient);
  for (Index j = 0; j < point.size(); ++j) {
    const Row step = 0.01F * Row::Unit(point.size(), j);
    const double rise = network.loss(point + step, inputs, targets, 0.1F, unused) -
                        network.loss(point - step, inputs, targets, 0.1F, unused);
    EXPECT_NEAR(gradient[j], rise / 0.02, 3e-5) << j;
  }
}

TEST(Svm, MeetsTheOptimalityConditions) {
  const Mat samples = Random(2).matrix(30, 4).array() + 1;
  const Classes classes = Planted(10, 3, 1).classes;
  const LinearSvm svm = fit_svm(samples, classes, 2);
  const Mat signs = 2 * Mat(classes.indicator()).array() - 1;
  const Mat scores = times_t(samples, svm.weights).rowwise() + svm.biases;
  const Mat duals = 4 * signs.array() * (1 - signs.array() * scores.array()).max(0.0F);
  EXPECT_LT(gap(svm.weights, t_times(duals, samples)), 0.03);
  EXPECT_LT(duals.colwise().sum().norm(), 0.03);
}

TEST(Lcae, WithoutNeighboursIsThePlainAutoEncoder) {
  const Planted data(6, 3, 20);
  const auto hidden = [&](const char* method, Settings settings) {
    settings.insert({{"tune", false}, {"max_iter", 20}});
    return fit(data, method, settings).model.transform(viewed(data.samples)).values;
  };
  EXPECT_EQ(hidden("lcae", {{"n_neighbors", 0}}), hidden("ae", {}));
  EXPECT_NE(hidden("lcae", {}), hidden("ae", {}));
  EXPECT_NE(hidden("lcae", {{"dictionary", "pca"}}), hidden("lcae", {}));
}

} // namespace vicinal
