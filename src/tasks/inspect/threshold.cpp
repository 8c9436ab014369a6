#include "tasks/inspect/threshold.hpp"

namespace vicinal {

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
    const auto share = static_cast<float>(each_fault * static_cast<double>(faulty.size()) / 2);
    const float slack =
        std::min(share * (log_odds(best.score) - log_odds(faulty.maxCoeff())), most_slack);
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
