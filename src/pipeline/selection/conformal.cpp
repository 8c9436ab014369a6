#include "pipeline/selection/conformal.hpp"

#include "base/message.hpp"

#include <iomanip>

namespace vicinal {
namespace {

/// A rate is given in 32 bits, and 0.05 of 20 is still to be 1.
constexpr double rate_rounding = 1 + 1e-6;

Index conformal_rank(Index count, double rate) {
  return std::clamp<Index>(
      static_cast<Index>(rate_rounding * rate * static_cast<double>(count + 1)), 1, count);
}

/// The binomial chance that fewer than `rank` of `count` samples lie in the population's lowest
/// `share`.
double chance_of_fewer(Index count, Index rank, double share) {
  double log_chance = static_cast<double>(count) * std::log1p(-share);
  double sum = 0;
  for (Index k = 0; k < rank; ++k) {
    sum += std::exp(log_chance);
    log_chance +=
        std::log(static_cast<double>(count - k) / static_cast<double>(k + 1) * share / (1 - share));
  }
  return sum;
}

std::string percent(double share) {
  constexpr double whole = 0.995; // two digits would round it to 1e+02
  return share < whole ? concat(std::setprecision(2), 100 * share, " %") : "100 %";
}

} // namespace

float conformal_threshold(const Row& sorted, double rate) {
  return sorted[conformal_rank(sorted.size(), rate) - 1];
}

Promise::Promise(Index count, double asked)
    : count(count), asked(asked),
      mean(static_cast<double>(conformal_rank(count, asked)) / static_cast<double>(count + 1)) {
  constexpr double seldom = 0.05;
  constexpr double finest = 1e-7;
  for (double step = unlucky / 2; step > finest; step /= 2) {
    unlucky +=
        chance_of_fewer(count, conformal_rank(count, asked), unlucky) > seldom ? step : -step;
  }
}

bool Promise::is_kept() const { return mean <= rate_rounding * asked; }

std::string Promise::text(std::string_view samples, std::string_view fate) const {
  const std::string said =
      concat("about ", percent(mean), " of new ", samples, " will ", fate, ", or up to ",
             percent(unlucky), " if the ", count, " that it saw were an unlucky draw");
  return is_kept() ? said
                   : concat(said, "; a rate of ", percent(asked), " needs ",
                            std::ceil(1 / (rate_rounding * asked)) - 1, " of them");
}

} // namespace vicinal
