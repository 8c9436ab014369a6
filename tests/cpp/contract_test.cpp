// What every method promises.
#include "fixtures.hpp"

#include <future>

namespace vicinal {
namespace {

std::vector<std::string> method_names() {
  std::vector<std::string> names;
  std::ranges::transform(methods(), std::back_inserter(names), &MethodInfo::name);
  std::erase_if(names, [](const std::string& name) { // these learn no classes
    return name == "inspect" || name == "regress" || name == "pls";
  });
  return names;
}

class Contract : public testing::TestWithParam<std::string> {
protected:
  static Model fitted(const TrainingSet& data, bool tune = false, int threads = 2) {
    Settings settings{{"tune", tune}};
    if (GetParam().ends_with("ae")) { // a small network keeps the promises too, and far sooner
      settings.insert({{"n_components", 12}, {"max_iter", 40}});
    }
    return fit(data, GetParam(), settings, {threads}).model;
  }

  static void expect_finite_output(const Mat& samples, const Labels& labels) {
    for (const bool tune : {false, true}) {
      const Model model = fitted({viewed(samples), labels}, tune);
      Matrix scores = model.scores(viewed(samples));
      Matrix representation = model.transform(viewed(samples));
      EXPECT_TRUE(mapped(scores).allFinite());
      EXPECT_TRUE(mapped(representation).allFinite());
    }
  }

  const Planted training{8, 3, 40};
  const Planted queries{8, 3, 40, 2};
};

TEST_P(Contract, RecognisesPlantedClasses) {
  EXPECT_GT(accuracy(fitted(training), queries), 0.95);
  EXPECT_GT(accuracy(fitted(training, true), queries), 0.95);
}

TEST_P(Contract, GivesProbabilities) {
  const Model model = fitted(training);
  Matrix probabilities = model.probabilities(viewed(queries.samples));
  EXPECT_LT(gap(mapped(probabilities).rowwise().sum(), Mat::Ones(probabilities.rows, 1)), 1e-5);
  EXPECT_GT(probabilities(0, 0), 0.5);
  EXPECT_EQ(model.is_recogniser(), GetParam() == "lclrd" || GetParam() == "llc");
}

TEST_P(Contract, ThreadsChangeNothing) {
  const Planted many(30, 3, 40);
  const Model one = fitted(many, false, 1);
  const Model three = fitted(many, false, 3);
  const MatrixView samples = viewed(many.samples);
  EXPECT_EQ(one.scores(samples, {1}).values, three.scores(samples, {3}).values);
  EXPECT_EQ(one.transform(samples, {1}).values, three.transform(samples, {3}).values);
}

TEST_P(Contract, ThreadsShareAModel) {
  const Model model = fitted(training);
  const auto predict = [&] { return model.predict(viewed(queries.samples)); };
  auto other = std::async(std::launch::async, predict);
  const Labels here = predict();
  EXPECT_EQ(here, other.get());
}

TEST_P(Contract, ALoadedModelIsTheSame) {
  const Model model = fitted(training);
  std::stringstream file;
  model.save(file);
  const Model loaded = Model::load(file);
  EXPECT_EQ(loaded.settings(), model.settings());
  EXPECT_EQ(loaded.classes(), model.classes());
  EXPECT_EQ(loaded.scores(viewed(queries.samples)).values,
            model.scores(viewed(queries.samples)).values);
}

TEST_P(Contract, TheClassesNamesDoNotMatter) {
  const Matrix expected = fitted(training).scores(viewed(queries.samples));
  for (const Labels& names :
       {Labels{"2", "0", "1"}, Labels{"900", "-4", "7"}, Labels{"é", "=a", "b c"}}) {
    const Model model = fitted({viewed(training.samples), take(names, training.classes.of)});
    EXPECT_EQ(model.scores(viewed(queries.samples)).values, expected.values);
    EXPECT_EQ(model.predict(viewed(queries.samples)).front(), names.front());
  }
}

TEST_P(Contract, TheUnitsDoNotMatter) {
  Planted small = training;
  small.samples /= 255;
  Matrix scaled = fitted(small).scores(viewed(Mat(queries.samples / 255)));
  Matrix plain = fitted(training).scores(viewed(queries.samples));
  for (Index i = 0; i < plain.rows; ++i) {
    EXPECT_EQ(argmax(mapped(scaled), i), argmax(mapped(plain), i));
  }
}

TEST_P(Contract, LearnsFromThreeNumbers) {
  const Mat samples{{0}, {1}, {1}};
  const Labels labels{"0", "1", "1"};
  EXPECT_EQ(fitted({viewed(samples), labels}, true).predict(viewed(samples)), labels);
}

TEST_P(Contract, LearnsFromOneSampleAClass) {
  const Planted data(2, 4, 40);
  for (const Index size : {4, 5}) {
    const Mat samples = data.samples.topRows(size);
    const Labels labels = take(data.labels, all_indices(size));
    EXPECT_EQ(fitted({viewed(samples), labels}, true).predict(viewed(samples)), labels);
  }
}

TEST_P(Contract, DegenerateInputGivesFiniteOutput) {
  Planted data(4, 3, 34);
  data.samples.col(0) = data.samples.col(1) + data.samples.col(2);
  data.samples.row(1) = data.samples.row(0);
  data.samples.row(2).setZero();
  expect_finite_output(data.samples, data.labels);
  expect_finite_output(Mat::Zero(12, 34), data.labels);
  expect_finite_output(Mat::Ones(12, 3), data.labels);
}

TEST_P(Contract, ANanIsNamedByItsPlace) {
  Planted broken = training;
  broken.samples(4, 6) = NAN;
  EXPECT_THAT(complaint([&] { fitted(broken); }), HasSubstr("row 5, column 7"));
  EXPECT_THAT(complaint([&] { accuracy(fitted(training), broken); }), HasSubstr("row 5, column 7"));
}

TEST_P(Contract, RefusesQueriesOfAnotherSize) {
  EXPECT_THAT(complaint([&] { accuracy(fitted(training), Planted(1, 2, 39)); }),
              HasSubstr("39 features"));
}

TEST_P(Contract, StopsWhenAsked) {
  EXPECT_THROW(fit(training, GetParam(), {}, {.should_stop = [] { return true; }}), Cancelled);
}

INSTANTIATE_TEST_SUITE_P(Every, Contract, testing::ValuesIn(method_names()),
                         [](const auto& test) { return test.param; });

} // namespace
} // namespace vicinal
