#include "solvers/coding/printed.hpp"

#include "numeric/shrink.hpp"

namespace vicinal {

Coded printed_codes(const MatRef& samples, const MatRef& atoms,
                    const std::function<Codes(const MatRef&)>& llc, float beta, int max_sweeps) {
  constexpr float growth = 1.1F;     // ρ
  constexpr float tolerance = 1e-5F; // the paper's 1e-8 is below the rounding of 32-bit numbers

  float mu = 1e-6F;
  Mat errors = Mat::Zero(samples.rows(), samples.cols());
  Mat multipliers = errors; // P / μ
  std::vector<Codes> finished(samples.rows());
  Convergence convergence;
  Indices active = all_indices(samples.rows());
  for (int sweep = 1; !active.empty(); ++sweep, mu = std::min(mu * growth, 1e30F)) {
    const Mat targets = take_rows(samples, active);
    const Codes codes = llc(targets - errors + multipliers);
    const Mat residuals = targets - codes * atoms;
    errors = shrink_entries(residuals + multipliers, beta / mu);
    multipliers = (multipliers + residuals - errors) / growth;

    Indices running;
    for (Index i = 0; i < targets.rows(); ++i) {
      const bool converged = (residuals.row(i) - errors.row(i)).cwiseAbs().maxCoeff() < tolerance;
      if (converged || sweep == max_sweeps) {
        finished[active[i]] = codes.row(i);
        convergence.merge({converged, sweep});
      } else {
        running.push_back(i);
      }
    }
    active = take(active, running);
    errors = take_rows(errors, running);
    multipliers = take_rows(multipliers, running);
  }
  return {vstack(finished), convergence};
}

} // namespace vicinal
