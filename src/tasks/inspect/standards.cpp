#include "tasks/inspect/standards.hpp"

#include "solvers/coding/partial.hpp"

namespace vicinal {

Standards learned(Standards standards, const Mat& measures) {
  // A few errors may agree by chance, so some more are supposed, with this spread.
  constexpr float supposed = 4;
  constexpr float usual_spread = 0.1F;
  constexpr float least_for_levels = 0.01F;
  constexpr float for_few = 3; // widens a level's spread about as Student's t does
  const auto count = static_cast<float>(measures.rows());
  for (Index m = 0; Standard & standard : standards) {
    const Row values = measures.col(m++);
    standard.middle = quantile(values, 0.5F);
    const float squares = (values.array() - standard.middle).square().sum();
    standard.spread =
        standard.is_level
            ? std::max(std::sqrt(squares / count) * (1 + for_few / count), least_for_levels)
            : std::sqrt((squares + supposed * usual_spread * usual_spread) /
                        (count - 1 + supposed));
  }
  return standards;
}

Row excesses(const Mat& measures, const Standards& standards) {
  // In spreads. Without it, each of the many measures would get its chance at a false alarm.
  constexpr float margin = 1.5F;
  Row sum = Row::Zero(measures.rows());
  Row worst = Row::Constant(measures.rows(), -INFINITY);
  float weights = std::numeric_limits<float>::min();
  for (Index m = 0; const auto& [name, is_level, weight, slack, middle, spread] : standards) {
    const Row gaps = measures.col(m++).array() - middle;
    sum += weight / spread * gaps;
    weights += weight;
    const Row past = (is_level ? Row(gaps.cwiseAbs()) : gaps).array() - slack;
    worst = worst.cwiseMax(past / spread);
  }
  return (sum / weights).array().max(worst.array() - margin);
}

float outlying_excess(Index count) {
  constexpr float among_many = 3;
  constexpr float for_few = 200; // they show the spread only roughly
  return among_many + for_few / static_cast<float>(count * count);
}

/// This is Rosner's test, in which several faulty samples cannot hide each other.
Indices outliers(const Mat& measures, const Standards& standards) {
  constexpr Index good_per_faulty = 10; // more are rather a second sort of good sample
  constexpr Index fewest_left = 4;
  constexpr float least_gap = 1.5F; // the faulty stand apart, where good ones thin out by degrees
  const Index count = measures.rows();
  // A gross fault would widen the spreads so much that it no longer came first.
  constexpr float tail = 0.15F;
  Mat tamed = measures;
  for (auto column : tamed.colwise()) {
    const Row values = column;
    column = column.cwiseMax(quantile(values, tail)).cwiseMin(quantile(values, 1 - tail));
  }
  Indices removed =
      most_alike(excesses(measures, learned(standards, tamed)),
                 std::clamp<Index>(count - fewest_left, 0, 1 + count / good_per_faulty));
  Indices rest = all_indices(count);
  Index found = 0;
  for (Index k = 1; const Index row : removed) {
    std::erase(rest, row);
    const Row excess = excesses(measures, learned(standards, take_rows(measures, rest)));
    if (excess[row] > std::max(outlying_excess(count), least_gap * excess(rest).maxCoeff())) {
      found = k;
    }
    ++k;
  }
  removed.resize(found);
  return removed;
}

} // namespace vicinal
