#include "tasks/inspect/threshold.hpp"

#include "pipeline/selection/conformal.hpp"

namespace vicinal {

GoodScores::GoodScores(const Row& own, Index parts, Index odd)
    : scores(hstack(own, Mat::Constant(1, odd, own.minCoeff()))), parts(parts + odd), odd(odd) {
  std::sort(scores.begin(), scores.end());
}

Threshold GoodScores::threshold(double rate) const {
  const double least = static_cast<double>(odd + 1) / static_cast<double>(parts + 1);
  return {conformal_threshold(scores, rate), odd > 0 ? std::max(rate, least) : rate};
}

/// The rate has a beta distribution, and so the alarms a beta-binomial one.
bool are_too_many(Index alarms, Index count, double rate, Index known) {
  constexpr double seldom = 0.005;
  const double below = std::max(rate * static_cast<double>(known + 1), 1.0);
  const double above = std::max(static_cast<double>(known + 1) - below, 1.0);
  const auto n = static_cast<double>(count);
  double log_chance = 0; // of no alarm, and then of each number in turn
  for (Index i = 0; i < count; ++i) {
    log_chance += std::log1p(-below / (below + above + static_cast<double>(i)));
  }
  double fewer = 0;
  for (Index i = 0; i < alarms; ++i) {
    const auto k = static_cast<double>(i);
    fewer += std::exp(log_chance);
    log_chance += std::log((n - k) * (k + below) / ((k + 1) * (n - k - 1 + above)));
  }
  return 1 - fewer < seldom;
}

Threshold moved_for_faults(Threshold best, const Row& good, const Row& faulty, float most_slack) {
  constexpr double most_alarms = 0.2; // a line would not bear more
  constexpr double unseen = 5;        // faults are supposed beside the few that are known
  const double each_fault = 1 / (static_cast<double>(faulty.size()) + unseen);
  const double each_alarm = 1 / static_cast<double>(good.size() + 1);
  if (faulty.size() == 0) {
    return best;
  }
  if (faulty.maxCoeff() < best.score) {
    const auto log_odds = [](float score) { return std::log(score / (1 - score)); };
    const auto share = static_cast<float>(each_fault * static_cast<double>(faulty.size()));
    const float slack =
        share * std::min((log_odds(best.score) - log_odds(faulty.maxCoeff())) / 2, most_slack);
    return {1 / (1 + std::exp(slack - log_odds(best.score))), best.rate};
  }
  // Youden's index: the share of faults that are caught, less that of false alarms.
  const auto worth = [&](float score) {
    return each_fault * static_cast<double>((faulty.array() < score).count()) -
           each_alarm * static_cast<double>((good.array() < score).count());
  };
  for (Index k = 0; k < good.size(); ++k) {
    if (const double alarms = each_alarm * static_cast<double>(k + 1);
        alarms <= most_alarms && good[k] > best.score && worth(good[k]) > worth(best.score)) {
      best = {good[k], alarms};
    }
  }
  return best;
}

} // namespace vicinal
