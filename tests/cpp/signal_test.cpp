#include "fixtures.hpp"
#include "kinds/signal/signal.hpp"
#include "numeric/curves.hpp"
#include "tools/evaluation/corrupt.hpp"

namespace vicinal {
namespace {

constexpr Index points = 200;

/// Strong peaks that all classes share, and a weak one of each class's own.
Planted spectra(Index per_class, int seed) {
  Planted data(per_class, 4, points);
  Random random(seed);
  const Row axis = Row::LinSpaced(points, 0, points - 1);
  for (Index i = 0; i < data.samples.rows(); ++i) {
    Row values = 1 + 0.004F * random.matrix(1, points).array();
    for (const auto& [centre, height] :
         {std::pair(30.0F, 1.0F), {150.0F, 0.6F}, {80 + 5 * static_cast<float>(i % 4), 0.15F}}) {
      values.array() += height * (0.9F + 0.2F * random.uniform()) *
                        (-((axis.array() - centre) / 3).square()).exp();
    }
    data.samples.row(i) = values;
  }
  return data;
}

Planted faulty_spectra(const std::string& how) {
  Planted data = spectra(40, 2);
  Random random(5);
  Corruption::parse(how).apply(data.samples, {{1, points}, {1, 2}}, random);
  return data;
}

Model signal_model() { return fit(spectra(4, 1), "lclrd").model; }

/// Voters would put the scores on another scale.
Model method_without(const std::string& step) {
  return fit(spectra(4, 1), "lclrd", {{"skip", step}, {"vote", false}}).model;
}

} // namespace

TEST(Signals, AreToldFromOtherRows) {
  EXPECT_EQ(odds_of_signals(spectra(3, 1).samples), Odds::likely);
  EXPECT_NE(odds_of_signals(Planted(10, 4, points).samples), Odds::likely);
}

TEST(Signals, ShiftsAndGapsAreExactOnALine) {
  const Row line = Row::LinSpaced(20, 0, 19);
  EXPECT_LT(gap(shifted(line, 2.25F).segment(2, 10), line.segment(2, 10).array() + 2.25F), 1e-5);
  Row gaps = line;
  gaps.segment(5, 7).setConstant(NAN);
  EXPECT_LT(gap(interpolated(gaps), line), 1e-5);
}

TEST(Signals, SurviveTheirFaults) {
  const Model model = signal_model();
  EXPECT_EQ(model.settings().at("shape"), Value("signal"));
  for (const char* how : {"spikes:4", "drift:1", "shift:4", "noise:0.02", "shift:3+spikes:2"}) {
    // A spike may land on the one weak peak that tells the class.
    EXPECT_GT(accuracy(model, faulty_spectra(how)), 0.9) << how;
  }
}

TEST(Signals, EachStepThatCanBeSkippedMatters) {
  const Model whole = method_without("nothing");
  for (const auto& [step, how] : {std::pair("mending", "block:0.1"),
                                  {"views", "shade:1"},
                                  {"registering", "shift:4"},
                                  {"levelling", "drift:1"}}) {
    const Planted queries = faulty_spectra(how);
    EXPECT_GT(true_score(whole, queries), true_score(method_without(step), queries) + 0.002)
        << step;
  }
}

TEST(Signals, AreSearchedUnmixedAndInspected) {
  const Planted library = spectra(1, 1);
  const Model model = fit(library, "lclrd", {{"shape", "signal"}}).model;
  const Mat blend = 0.3F * library.samples.row(1) + 0.7F * library.samples.row(3);
  EXPECT_EQ(model.matches(viewed(blend), 2)[0][0].name, "4");
  Mixtures found = model.unmix(viewed(blend));
  EXPECT_LT(gap(mapped(found.shares), Mat{{0, 0.3F, 0, 0.7F}}), 0.01);

  const Model inspector = fit({viewed(spectra(6, 1).samples)}, "inspect").model;
  Mat faulty = library.samples.topRows(1);
  faulty.middleCols(180, 5).array() += 0.2F;
  Inspection inspection = inspector.inspect(viewed(faulty));
  EXPECT_LT(inspection.scores[0], inspection.threshold);
  EXPECT_NEAR(argmax(mapped(inspection.errors), 0), 182, 6);
}

TEST(Signals, LearnFromAPool) {
  const Planted pool = spectra(15, 1);
  TrainingSet few = pool;
  std::fill(few.labels.begin() + 4, few.labels.end(), "?");
  few.unlabelled = "?";
  EXPECT_EQ(fit(few).report.transduction, pool.labels);
  EXPECT_THAT(take(pool.classes.of, suggest({viewed(pool.samples)}, 4)),
              testing::UnorderedElementsAre(0, 1, 2, 3));
}

TEST(Signals, DegenerateOnesGiveFiniteOutput) {
  for (const Index size : {1, 2, 5, 33}) {
    const Planted data(2, 3, size);
    const Mat queries = vstack(Mat(Eigen::Vector3f(0, -3, 1e12F).replicate(1, size)),
                               Mat(300 * Random(1).matrix(2, size)));
    for (const Mat& samples : {data.samples, Mat(0 * data.samples)}) {
      const Model model = fit({viewed(samples), data.labels}, "lclrd", {{"shape", "signal"}}).model;
      for (Matrix found : {model.assess(viewed(queries)).probabilities,
                           model.repair(viewed(queries)), model.transform(viewed(queries))}) {
        EXPECT_TRUE(mapped(found).allFinite()) << size;
      }
    }
  }
}

} // namespace vicinal
