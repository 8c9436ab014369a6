#include "fixtures.hpp"
#include "methods/methods.hpp"
#include "pipeline/selection/tuning.hpp"

namespace vicinal {

TEST(Tuning, PicksTheBetterOfTwo) {
  // Only one column tells the classes apart, and it is far smaller than the others.
  Planted data(30, 2, 33);
  data.samples = 100 * Random(1).matrix(60, 1).replicate(1, 33);
  for (Index i = 0; i < 60; ++i) {
    data.samples(i, 0) = 1e-3F * static_cast<float>(data.classes.of[i]);
  }
  for (const auto& [first, second] : {std::pair("none", "standard"), {"standard", "none"}}) {
    Method method = find_method("knn");
    method.search = [a = first, b = second](const Choices&, const DataStats&) {
      return Search{{grid({{"scaling", {a, b}}})}};
    };
    const Tuned tuned = tune(method, {}, {}, {data.samples, data.classes}, 0, false);
    EXPECT_EQ(tuned.settings.at("scaling"), Value("standard"));
    EXPECT_GT(tuned.accuracy, 0.9);
  }
}

TEST(Tuning, ASearchEndsWhereItsScoutsGainNothing) {
  Planted data(30, 2, 33);
  data.samples = 100 * Random(1).matrix(60, 1).replicate(1, 33);
  for (Index i = 0; i < 60; ++i) {
    data.samples(i, 0) = 1e-3F * static_cast<float>(data.classes.of[i]);
  }
  const auto compares_voters = [&](const char* scout) {
    const Search search{{.candidates = {{{"scaling", scout}}}, .margin = 0.2, .scouts = true},
                        {.candidates = {{{"n_neighbors", 3}}}, .margin = -1}};
    return tune(find_method("knn"), {}, {{{"scaling", "none"}}, search},
                {data.samples, data.classes}, 0, false)
        .compared.contains("n_neighbors");
  };
  EXPECT_TRUE(compares_voters("standard"));
  EXPECT_FALSE(compares_voters("unit"));
}

TEST(Tuning, ACachedFitEqualsAFreshOne) {
  const Planted data(4, 3, 32);
  const Examples examples{data.samples, data.classes};
  const Indices rows = all_indices(data.samples.rows());
  for (const Method& method : all_methods()) {
    Cache cache;
    Settings settings;
    if (std::ranges::count(method.info.options, "max_iter", &AnyOption::key) > 0) {
      settings["max_iter"] = 5;
    }
    Search search = method.search({}, stats_of(examples, rows));
    if (method.info.name == "lclrd") { // options that tuning leaves alone today
      search.push_back({{{{"rounds", 0}},
                         {{"rounds", 2}},
                         {{"gamma", 0.5}},
                         {{"metric", "lda"}},
                         {{"atoms_per_class", 2}},
                         {{"ridge", 5}}}});
    }
    for (const Stage& stage : search) {
      for (Settings candidate : stage.candidates) {
        candidate.merge(settings);
        settings = candidate;
        const State cached =
            FittedEstimator::fit(method, {{}, settings}, examples, rows, &cache).state;
        const State fresh = FittedEstimator::fit(method, {{}, settings}, examples, rows).state;
        ASSERT_EQ(cached.arrays().size(), fresh.arrays().size());
        for (const auto& [name, values] : fresh.arrays()) {
          EXPECT_TRUE(cached.get(name, values->rows(), values->cols()) == *values)
              << method.info.name << " " << name;
        }
      }
    }
  }
}

TEST(Tuning, AStepIsMadeAgainOnlyForAnOptionThatItOrAnEarlierStepRead) {
  Cache cache;
  const auto steps_made = [&](const Settings& settings) {
    LclrdOptions options;
    apply_choices({settings}, options.fields(), "lclrd");
    cache.restart();
    cache.watch(options.fields());
    std::string made;
    cache.step("first", [&] {
      made += 'a';
      return *options.repair_threshold;
    });
    cache.step("second", [&] {
      made += 'b';
      return *options.beta;
    });
    return made;
  };
  EXPECT_EQ(steps_made({}), "ab");
  EXPECT_EQ(steps_made({{"ridge", 3}}), "");
  EXPECT_EQ(steps_made({{"beta", 3}}), "b");
  EXPECT_EQ(steps_made({{"beta", 3}, {"repair_threshold", 3}}), "ab");
}

} // namespace vicinal
