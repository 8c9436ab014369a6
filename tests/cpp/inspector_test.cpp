#include "fixtures.hpp"

#include <sstream>

namespace vicinal {
namespace {

/// A kind of part, whose good samples are one pattern at a varying strength, with noise.
struct InspectedPart {
  const char* name;
  /// As the option `shape` has it.
  const char* shape;
  ImageShape grid;
  /// A fault is centred on that row and column, and reaches so far from there.
  Index down;
  Index across;
  Index reach;

  [[nodiscard]] Mat good(Index count, int seed) const {
    Random random(seed);
    Mat samples = 3 * random.matrix(count, grid.size());
    for (auto sample : samples.rowwise()) {
      const float strength = 50 + 4 * random.uniform();
      for (Index k = 0; k < grid.size(); ++k) {
        const Index y = k / grid.width;
        const Index x = k % grid.width;
        sample[k] += 120 + strength * std::sin(0.4F * static_cast<float>(x) + 1) *
                               std::cos(0.3F * static_cast<float>(y));
      }
    }
    return samples;
  }

  [[nodiscard]] Index distance_to_fault(Index place) const {
    return std::max(std::abs(place / grid.width - down), std::abs(place % grid.width - across));
  }

  [[nodiscard]] Mat faulty(Index count, int seed) const {
    Mat samples = good(count, seed);
    for (Index k = 0; k < grid.size(); ++k) {
      samples.col(k).array() += distance_to_fault(k) <= reach ? 40.0F : 0.0F;
    }
    return samples;
  }

  [[nodiscard]] Model inspector(Index count, double false_alarms = 0.05, int seed = 1) const {
    const Mat samples = good(count, seed);
    const Settings settings{{"shape", std::string(shape)}, {"false_alarms", false_alarms}};
    return fit({viewed(samples)}, "inspect", settings).model;
  }
};

void PrintTo(const InspectedPart& part, std::ostream* out) { *out << part.name; }

double share_of_alarms(const Inspection& found) {
  const auto alarms =
      std::ranges::count_if(found.scores, [&](float score) { return score < found.threshold; });
  return static_cast<double>(alarms) / static_cast<double>(found.scores.size());
}

using Inspecting = testing::TestWithParam<InspectedPart>;

TEST_P(Inspecting, FalseAlarmsAreNearTheirRate) {
  constexpr int fits = 4;
  for (const double rate : {0.05, 0.3}) {
    double mean = 0;
    for (int seed = 1; seed <= fits; ++seed) {
      const Mat fresh = GetParam().good(300, fits + seed);
      mean += share_of_alarms(GetParam().inspector(100, rate, seed).inspect(viewed(fresh))) / fits;
    }
    // Three deviations of a quantile of 100 samples, as 300 others measure it.
    EXPECT_NEAR(mean, rate, 3 * std::sqrt(rate * (1 - rate) * (1.0 / 100 + 1.0 / 300) / fits));
  }
}

TEST_P(Inspecting, TheErrorsPeakAtTheFault) {
  const InspectedPart& part = GetParam();
  const Mat faulty = part.faulty(8, 3);
  const Inspection found = part.inspector(30).inspect(viewed(faulty));
  EXPECT_EQ(share_of_alarms(found), 1);
  ASSERT_EQ(found.grid, part.grid);
  ASSERT_EQ(found.errors.rows, 8);
  for (Index i = 0; i < 8; ++i) {
    const auto errors = found.errors.row(i);
    const Index peak = std::ranges::max_element(errors) - errors.begin();
    EXPECT_LE(part.distance_to_fault(peak), 2 * part.reach) << peak;
  }
}

TEST_P(Inspecting, AFaultsBoxHoldsItsCentre) {
  const InspectedPart& part = GetParam();
  const Mat faulty = part.faulty(8, 3);
  for (const auto& faults : part.inspector(30).faults(viewed(faulty))) {
    const Fault& worst = faults.at(0);
    EXPECT_TRUE(worst.left <= part.across && part.across < worst.right && worst.top <= part.down &&
                part.down < worst.bottom);
    EXPECT_EQ(worst.area, std::ranges::count(worst.mask, true));
    EXPECT_LT(worst.area, part.grid.size() / 4);
  }
}

TEST_P(Inspecting, ASavedModelAnswersAlike) {
  const Model model = GetParam().inspector(30);
  std::stringstream file;
  model.save(file);
  const Mat queries = vstack(GetParam().good(4, 2), GetParam().faulty(4, 3));
  const Inspection expected = model.inspect(viewed(queries));
  const Inspection found = Model::load(file).inspect(viewed(queries));
  EXPECT_EQ(found.scores, expected.scores);
  EXPECT_EQ(found.threshold, expected.threshold);
  EXPECT_EQ(found.errors.values, expected.errors.values);
}

INSTANTIATE_TEST_SUITE_P(Kinds, Inspecting,
                         testing::Values(InspectedPart{"picture", "24x20", {20, 24}, 6, 15, 1},
                                         InspectedPart{"signal", "signal", {1, 120}, 0, 70, 2},
                                         InspectedPart{"table", "flat", {1, 8}, 0, 5, 0}),
                         testing::PrintToStringParamName());

} // namespace
} // namespace vicinal
