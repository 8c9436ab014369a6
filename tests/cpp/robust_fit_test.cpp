#include "fixtures.hpp"
#include "solvers/coding/robust_fit.hpp"

namespace vicinal {

TEST(RobustFit, SeparatesPlantedAtomsNuisanceAndErrors) {
  constexpr Index size = 300;
  const Row ramp = Row::LinSpaced(size, -1, 1);
  const auto nuisances = [&](const Row& /*clean*/) { return std::vector<Nuisance>{{ramp, 1e-4}}; };
  const RobustFit fit(Planted(6, 3, size).samples, {.pool = std::identity(),
                                                    .nuisances = nuisances,
                                                    .shortlist = 18,
                                                    .sweeps = 5,
                                                    .own_share = 1,
                                                    .cut = 2.6F});
  const Mat clean = Planted(1, 3, size, 2).samples;
  Mat errors = Mat::Zero(3, size);
  errors.row(0).segment(40, 50).setConstant(3);
  errors.row(1)(Eigen::seqN(0, 30, 9)).setConstant(-20);
  errors.row(2).tail(100).setConstant(NAN);
  const Decomposition found = fit((clean + errors).rowwise() + 0.7F * ramp);
  EXPECT_LT(gap(found.clean, clean), 0.08);
  EXPECT_LT(gap(found.fit - found.clean, 0.7F * ramp.replicate(3, 1)), 0.02);
  EXPECT_TRUE((found.weights.array() < 0.5F || errors.array() == 0).all());
  EXPECT_LT((found.weights.array() < 0.5F && errors.array() == 0).cast<float>().mean(), 0.06);
}

} // namespace vicinal
