#include "tasks/inspect/z_scores.hpp"

#include "solvers/coding/partial.hpp"

namespace vicinal {

namespace {

/// Times the outlying excess, since a sample that lies only a little outside may be good.
constexpr float decisive_factor = 3;

} // namespace

ZScores learned(ZScores z_scores, const Mat& measures) {
  // A few errors may agree by chance, so some more are supposed, with this spread.
  constexpr float supposed = 4;
  constexpr float usual_spread = 0.1F;
  constexpr float least_for_levels = 0.01F;
  constexpr float for_few = 3; // widens a level's spread about as Student's t does
  const auto count = static_cast<float>(measures.rows());
  // Each channel has its own levels, and among many levels one will often stray far.
  constexpr Index few_levels = 5;
  const float widening = std::ranges::count_if(z_scores, &ZScore::is_level) > few_levels ? 2 : 1;
  for (Index m = 0; ZScore & z_score : z_scores) {
    const Row values = measures.col(m++);
    z_score.middle = quantile(values, 0.5F);
    const float squares = (values.array() - z_score.middle).square().sum();
    z_score.spread = z_score.is_level
                         ? std::max(widening * std::sqrt(squares / count) * (1 + for_few / count),
                                    least_for_levels)
                         : std::sqrt((squares + supposed * usual_spread * usual_spread) /
                                     (count - 1 + supposed));
  }
  return z_scores;
}

Mat excesses_alone(const Mat& measures, const ZScores& z_scores) {
  // In spreads. Without it, each of the many measures would get its chance at a false alarm.
  constexpr float margin = 1.5F;
  Mat each(measures.rows(), measures.cols());
  for (Index m = 0; const ZScore& one : z_scores) {
    const Eigen::ArrayXf gaps = measures.col(m).array() - one.middle;
    each.col(m++) =
        ((one.is_level ? Eigen::ArrayXf(gaps.abs()) : gaps) - one.slack) / one.spread - margin;
  }
  return each;
}

Row excesses(const Mat& measures, const ZScores& z_scores) {
  Row sum = Row::Zero(measures.rows());
  float weights = std::numeric_limits<float>::min();
  for (Index m = 0; const ZScore& one : z_scores) {
    sum.array() += one.weight / one.spread * (measures.col(m++).transpose().array() - one.middle);
    weights += one.weight;
  }
  return (sum / weights)
      .cwiseMax(excesses_alone(measures, z_scores).rowwise().maxCoeff().transpose());
}

Row left_out_excesses(const Mat& measures, const ZScores& z_scores, const Classes& groups) {
  constexpr Index most_groups = 200; // among more, one hardly moves the standards
  Row all = excesses(measures, learned(z_scores, measures));
  const std::vector<Indices> members = groups.group_members();
  for (const Indices& own :
       members | std::views::take(std::ssize(members) > most_groups ? 0 : most_groups)) {
    Indices others;
    std::ranges::set_difference(all_indices(measures.rows()), own, std::back_inserter(others));
    all(own) = excesses(take_rows(measures, own), learned(z_scores, take_rows(measures, others)));
  }
  return all;
}

float outlying_excess(Index count) {
  constexpr float among_many = 3;
  constexpr float for_few = 200; // they show the spread only roughly
  return among_many + for_few / static_cast<float>(count * count);
}

/// This is Rosner's test, in which several faulty samples cannot hide each other.
Indices outliers(const Mat& measures, const ZScores& z_scores) {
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
      most_alike(excesses(measures, learned(z_scores, tamed)),
                 std::clamp<Index>(count - fewest_left, 0, 1 + count / good_per_faulty));
  Indices rest = all_indices(count);
  Index found = 0;
  for (Index k = 1; const Index row : removed) {
    std::erase(rest, row);
    const Row excess = excesses(measures, learned(z_scores, take_rows(measures, rest)));
    if (excess[row] > std::max(outlying_excess(count), least_gap * excess(rest).maxCoeff())) {
      found = k;
    }
    ++k;
  }
  removed.resize(found);
  return removed;
}

Indices outlying_groups(const Mat& measures, const ZScores& z_scores, const Classes& groups) {
  constexpr Index fewest_members = 3;
  std::vector<Indices> members = groups.group_members();
  if (fewest_members * std::ssize(members) > measures.rows()) {
    return {};
  }
  const auto middle_of = [](const Row& all, const Indices& own) {
    return quantile(Row(all(own)), 0.5F);
  };
  const Row errors = measures.col(0);
  std::ranges::stable_sort(members, std::greater(), std::bind_front(middle_of, errors));
  Indices far;
  Indices found;
  for (const Indices& own : members | std::views::take(members.size() / 3)) {
    far.insert(far.end(), own.begin(), own.end());
    std::ranges::sort(far);
    Indices rest;
    std::ranges::set_difference(all_indices(measures.rows()), far, std::back_inserter(rest));
    const Row excess = excesses(measures, learned(z_scores, take_rows(measures, rest)));
    found =
        middle_of(excess, own) > decisive_factor * outlying_excess(std::ssize(rest)) ? far : found;
  }
  return found;
}

bool is_plain_fault(const Mat& measures, const ZScores& z_scores, const Indices& far,
                    const Indices& sound) {
  return excesses(take_rows(measures, far), learned(z_scores, take_rows(measures, sound)))
             .maxCoeff() > decisive_factor * outlying_excess(measures.rows());
}

} // namespace vicinal
