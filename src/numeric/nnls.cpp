#include "numeric/nnls.hpp"

#include "numeric/blas.hpp"

namespace vicinal {

RowD nonnegative_least_squares(const MatD& gram, const RowD& products) {
  const double tolerance = 1e-6 * products.lpNorm<Eigen::Infinity>();
  RowD code = RowD::Zero(products.size());
  // The start is the free minimum over some atoms that it weighs positively, often most of them.
  Indices active = all_indices(code.size());
  while (!active.empty()) {
    code(active) = Cholesky<double>(gram(active, active)).solve(products(active));
    code = code.cwiseMax(0);
    if (std::erase_if(active, [&](Index k) { return !(code[k] > 0); }) == 0) {
      break;
    }
  }
  for (Index step = 0; step < 3 * code.size(); ++step) {
    RowD gradient = products - code.lazyProduct(gram);
    gradient(active).setZero();
    if (gradient.maxCoeff(&active.emplace_back()) <= tolerance) {
      break;
    }
    // Towards the free minimum, as far as no weight turns negative.
    while (!active.empty()) {
      const RowD free = Cholesky<double>(gram(active, active)).solve(products(active));
      if (free.minCoeff() > 0) {
        code(active) = free;
        break;
      }
      const RowD current = code(active);
      const RowD reach =
          (free.array() > 0).select(2, current.array() / (current - free).array().max(1e-300));
      Index blocking = 0;
      code(active) = current + reach.minCoeff(&blocking) * (free - current);
      code[active[blocking]] = 0;
      active.erase(active.begin() + blocking);
    }
  }
  return code.cwiseMax(0);
}

} // namespace vicinal
