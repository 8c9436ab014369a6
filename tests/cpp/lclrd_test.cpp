#include "fixtures.hpp"

namespace vicinal {

TEST(Lclrd, EveryPathRecognisesPlantedClasses) {
  const std::vector<Settings> paths{{{"coder", "all"}},        {{"coder", "printed"}},
                                    {{"atoms_per_class", 3}},  {{"gamma", 0.1}},
                                    {{"metric", "mixed"}},     {{"metric", "euclidean"}},
                                    {{"repair_scope", "all"}}, {{"repair_scope", "none"}}};
  for (const Settings& settings : paths) {
    const auto [model, report] = fit(Planted(10, 4, 64), "lclrd", settings);
    EXPECT_TRUE(report.converged());
    EXPECT_EQ(accuracy(model, Planted(10, 4, 64, 2)), 1) << settings.begin()->first;
  }
}

TEST(Lclrd, DefaultsSurviveDamagedQueries) {
  Planted queries(10, 8, 256, 2);
  Random random(3);
  for (float& value : queries.samples.reshaped()) {
    value = random.uniform() < 0.2F ? 40 * random.uniform() : value;
  }
  const Planted training(10, 8, 256);
  EXPECT_GT(accuracy(fit(training).model, queries), 0.97);
  EXPECT_LT(
      accuracy(fit(training, "lclrd", {{"repair_scope", "none"}, {"power", 1}}).model, queries),
      0.97);
}

TEST(Lclrd, TuningLeavesAGivenOptionAlone) {
  Planted noisy(10, 4, 40);
  noisy.samples += 4 * Random(4).matrix(40, 40).cwiseAbs();
  LclrdOptions options;
  options.metric = "mixed";
  options.shape = "flat";
  const auto [model, report] = fit(noisy, options);
  EXPECT_EQ(model.settings().at("metric"), Value("mixed"));
  EXPECT_FALSE(report.tuned.contains("metric"));
  EXPECT_TRUE(report.tuned.contains("power"));
}

TEST(Lclrd, ReportsASolverThatRanOut) {
  EXPECT_FALSE(
      fit(Planted(10, 4, 64), "lclrd", {{"max_iter", 1}, {"tune", false}, {"shape", "flat"}})
          .report.converged());
}

TEST(Options, ErrorsGiveTheOptionAndItsRule) {
  const Planted data(3, 2, 8);
  EXPECT_THAT(complaint([&] { fit(data, "lclrd", {{"alpha", -1}}); }),
              HasSubstr("alpha=-1 is not allowed"));
  EXPECT_THAT(complaint([&] { fit(data, "lclrd", {{"alhpa", 1}}); }),
              HasSubstr("no option 'alhpa'"));
  EXPECT_THAT(complaint([&] { fit(data, "lclrd", {{"n_neighbors", 7}}); }),
              HasSubstr("the limit is 6"));
}

} // namespace vicinal
