#include "solvers/projection/eigenproblem.hpp"

#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "numeric/subspace.hpp"

namespace vicinal {

Reduced::Reduced(const MatRef& samples) : mean(column_means(samples)) {
  const auto side = static_cast<double>(std::min(samples.rows(), samples.cols()));
  require_memory(28 * static_cast<double>(samples.size()) + 64 * side * side, "the projection",
                 Message("use fewer samples or features (", Hint{"resize"}, " for pictures)"));
  const MatD centred = (samples.rowwise() - mean).cast<double>();
  basis = principal_axes(centred);
  if (basis.values.size() == 0) { // every sample is the same, so any axis will do
    basis = {RowD::Zero(1), MatD::Identity(1, samples.cols())};
  }
  z = times_t(centred, basis.vectors);
  points = z.cast<float>();
}

MatD Reduced::form(const Graph& weights) const {
  MatD weighted(z.rows(), z.cols());
  parallel_chunks(z.rows(), 1024, [&](Index first, Index size) {
    weighted.middleRows(first, size).noalias() = weights.middleRows(first, size) * z;
  });
  return t_times(z, weighted);
}

Spectrum<double> solve_pencil(const Pencil& pencil, double shrinkage) {
  if (pencil.b.size() == 0) {
    return symmetric_spectrum(pencil.a);
  }
  const Cholesky factor(pencil.b, shrinkage * pencil.b.diagonal().mean());
  check_stop();
  auto [values, vectors] = symmetric_spectrum(factor.whiten(factor.whiten(pencil.a).transpose()));
  return {values, factor.unwhiten(std::move(vectors))};
}

Mat leading_axes(const Reduced& data, const Spectrum<double>& solutions, Index count) {
  MatD exact =
      times(solutions.vectors.topRows(count), data.basis.vectors.topRows(solutions.vectors.cols()));
  normalise_rows(exact);
  Mat axes = exact.cast<float>();
  fix_signs(axes);
  return axes;
}

} // namespace vicinal
