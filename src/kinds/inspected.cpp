#include "kinds/inspected.hpp"

#include "solvers/coding/robust_fit.hpp"

namespace vicinal {

std::function<Inspected::Errors(const Mat&)> by_robust_fit(Index channels,
                                                           const Inspected::Pool& pool) {
  return [=](const Mat& good) -> Inspected::Errors {
    // The weights only keep a fault from bending the fit, so the cut is high and two sweeps do.
    const RobustFit fit(good, {.channels = channels,
                               .pool = pool,
                               .shortlist = 30,
                               .sweeps = 2,
                               .own_share = 0,
                               .cut = 4,
                               .least_deviation = 1});
    return [fit](const Mat& rows, const Admits& admits) {
      return Mat((rows - fit(rows, admits).fit).cwiseAbs2());
    };
  };
}

} // namespace vicinal
