#include "methods/residual.hpp"

#include "base/fail.hpp"
#include "numeric/blas.hpp"
#include "numeric/neighbours.hpp"

namespace vicinal {

Mat on_sphere(const MatRef& samples, const CommonOptions& options) {
  if (has_unit_rows(options)) {
    return samples;
  }
  Mat points(samples.rows(), samples.cols() + 1);
  points << samples, Mat::Ones(samples.rows(), 1);
  normalise_rows(points);
  return points;
}

const Mat& sphere_atoms(const CommonOptions& options, const DataStats& stats, const State& state) {
  return state.get("atoms", State::some, stats.features + (has_unit_rows(options) ? 0 : 1));
}

ResidualPredictor::ResidualPredictor(const CommonOptions& options, const DataStats& stats,
                                     const State& state, const Rule& rule)
    : options_(options), rule_(rule), atoms_(sphere_atoms(options, stats, state)) {
  const Classes classes =
      stats.classes > 0 ? state.classes("atom_classes", atoms_.rows(), stats.classes) : Classes{};
  if (!std::ranges::is_sorted(classes.of)) {
    fail("the model's atoms are not in order of class");
  }
  owned_ = classes.members();
  if (rule.beta) {
    robust_.emplace(atoms_, *rule.beta, Stopping{rule.max_sweeps});
  } else if (rule.sparsity) {
    lasso_ = LassoCoder::of_atoms(atoms_, *rule.sparsity, {rule.max_sweeps});
  } else if (state.has("analysis")) {
    analysis_ = &state.get("analysis", atoms_.rows(), atoms_.cols());
  }
  if (rule.mean_weight > 0) {
    mean_codes_ = state.get("mean_codes", stats.classes, atoms_.rows());
  }
}

Mat ResidualPredictor::code(const Mat& points) const {
  if (rule_.coder) {
    return rule_.coder(points);
  }
  if (robust_) {
    return robust_->sparse_codes(points).codes;
  }
  const Mat products = times_t(points, *analysis_);
  return lasso_ ? lasso_->code(products).codes : products;
}

Mat ResidualPredictor::scores(const MatRef& samples) const {
  Mat points = on_sphere(samples, options_);
  const Mat codes = code(points);
  if (robust_) {
    points = times(codes, atoms_);
  }
  Mat squares(points.rows(), std::ssize(owned_));
  Mat residuals;
  for (Index c = 0, first = 0; c < squares.cols(); first += std::ssize(owned_[c++])) {
    const auto own_codes = codes.middleCols(first, std::ssize(owned_[c]));
    residuals = points;
    multiply(own_codes, atoms_.middleRows(first, own_codes.cols()), Transposed::neither, residuals,
             -1, 1);
    squares.col(c) = residuals.rowwise().squaredNorm();
    if (rule_.relative) {
      squares.col(c) =
          squares.col(c).cwiseQuotient(own_codes.rowwise().squaredNorm().cwiseMax(1e-12F));
    }
  }
  if (mean_codes_.size() > 0) {
    squares += rule_.mean_weight * NeighbourSearch(mean_codes_).squared_distances(codes);
  }
  return -squares.array().max(1e-12F).log();
}

} // namespace vicinal
