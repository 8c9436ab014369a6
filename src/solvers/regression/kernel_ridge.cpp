#include "solvers/regression/kernel_ridge.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"

#include <map>

namespace vicinal {
namespace {

template <class T> Dense<T> scaled_rows(const KernelRidge& model, const MatRef& rows) {
  return (rows.cast<T>().rowwise() - model.means.cast<T>()).array().rowwise() /
         model.scales.cast<T>().array();
}

template <class T> Dense<T> kernel_features(const KernelRidge& model, const Dense<T>& rows) {
  if (model.centres.rows() == 0) {
    Dense<T> features = Dense<T>::Ones(rows.rows(), rows.cols() + 1);
    features.leftCols(rows.cols()) = rows;
    return features;
  }
  const Eigen::Ref<const Dense<T>> centres = model.centres.cast<T>();
  Dense<T> products = times_t(rows, centres);
  if (model.width == 0) {
    return products.array() + 1;
  }
  products.colwise() -= rows.rowwise().squaredNorm() / 2;
  products.rowwise() -= centres.rowwise().squaredNorm().transpose() / 2;
  return (2 * model.width * products.array().min(T{0})).exp() / model.width;
}

/// The Gaussian process's variance at each row, before it has seen any sample.
template <class T> RowD prior_variances(const KernelRidge& model, const Dense<T>& rows) {
  return model.width == 0 ? RowD(rows.rowwise().squaredNorm().template cast<double>().array() + 1)
                          : RowD::Constant(rows.rows(), 1 / double{model.width});
}

template <class T>
KernelRidge::Estimate estimate_in(const KernelRidge& model, const Dense<T>& rows) {
  constexpr T largest = 1e30F; // it fits in 32 bits
  const Dense<T> features = kernel_features(model, rows);
  const auto times_each = [&](const MatD& vectors) {
    return times_t(features, Eigen::Ref<const Dense<T>>(vectors.cast<T>()));
  };
  const RowD explained = times_each(model.axes).rowwise().squaredNorm().template cast<double>();
  const RowD variances = (prior_variances(model, rows) - explained).array().max(0.0) + model.ridge;
  return {times_each(model.weights).cwiseMin(largest).cwiseMax(-largest).template cast<float>(),
          (variances / model.usual_variance).cwiseMin(largest).template cast<float>()};
}

void learn_scales(KernelRidge& model, const MatRef& rows, std::optional<float> floor) {
  const RowD means = rows.cast<double>().colwise().mean();
  RowD variances = RowD::Zero(means.size());
  for (const auto& row : rows.rowwise()) {
    variances += (row.cast<double>() - means).cwiseAbs2() / rows.rows();
  }
  RowD scales = RowD::Ones(means.size());
  if (floor) { // a column that never varied is scaled by its own size, so units do not matter
    scales = variances.cwiseSqrt().array() + *floor * variances.cwiseSqrt().mean();
    // One of zeros has no size, and is taken to be like the others, as in a sparse spectrum.
    const double usual =
        scales.sum() / static_cast<double>(std::max<Index>((scales.array() > 0).count(), 1));
    scales =
        (scales.array() > 0)
            .select(scales, (means.array() != 0).select(means.cwiseAbs(), usual > 0 ? usual : 1));
  }
  const double length = std::sqrt(variances.cwiseQuotient(scales.cwiseAbs2()).sum());
  using Limits = std::numeric_limits<float>;
  model.means = means.cast<float>();
  model.scales = (scales * (length > 0 ? length : 1))
                     .cwiseMax(Limits::min())
                     .cwiseMin(Limits::max())
                     .cast<float>();
}

/// Without the eigenvalues that are only rounding.
Spectrum<double> sound_spectrum(const MatD& symmetric) {
  constexpr double rounding = 1e-13;
  const Spectrum<double> all = symmetric_spectrum(symmetric);
  const Index rank = (all.values.array() > rounding * all.values[0]).count();
  return {all.values.head(rank), all.vectors.topRows(rank)};
}

/// The principal axes of the kernel's space: the samples' squared lengths along each, and what
/// takes features there.
Spectrum<double> kernel_axes(const KernelRidge& model, const MatD& features) {
  if (model.centres.rows() == 0) {
    return sound_spectrum(column_gram(features));
  }
  const bool is_exact = model.centres.rows() == features.rows();
  Spectrum<double> own = sound_spectrum(
      is_exact ? features : kernel_features(model, MatD(model.centres.cast<double>())));
  own.vectors = own.values.cwiseSqrt().cwiseInverse().asDiagonal() * own.vectors;
  if (is_exact) {
    return own;
  }
  const Spectrum<double> all = sound_spectrum(column_gram(times_t(features, own.vectors)));
  return {all.values, times(all.vectors, own.vectors)};
}

/// The matrix H = basis · diag(kept) · basisᵀ + extra · extraᵀ that takes targets to their fit.
struct Hat {
  const MatD& basis;
  RowD kept;
  /// basisᵀ · targets, which every ridge shares.
  const MatD& projections;
  MatD extra = MatD(basis.rows(), 0);

  /// R, where H = R Rᵀ on those rows.
  [[nodiscard]] MatD roots(const Indices& rows) const {
    MatD own(std::ssize(rows), basis.cols() + extra.cols());
    own << basis(rows, Eigen::all) * kept.cwiseSqrt().asDiagonal(), extra(rows, Eigen::all);
    return own;
  }
  [[nodiscard]] MatD fit(const MatD& targets) const {
    MatD own = times(basis, MatD(kept.asDiagonal() * projections));
    return extra.cols() > 0 ? own + times(extra, t_times(extra, targets)) : own;
  }
};

/// A group's left-out residuals are (I - H(g, g))⁻¹ times its own. The diagonal of that inverse
/// times the ridge has their variances.
struct LeftOut {
  LeftOut(const Hat& hat, const MatD& targets, const std::vector<Indices>& groups)
      : residuals(targets - hat.fit(targets)), inflations(targets.rows()) {
    constexpr double rounding = 1e-14;
    for (const Indices& group : groups) {
      if (const Index i = group.front(); group.size() == 1) {
        const double own =
            hat.basis.row(i).cwiseAbs2().dot(hat.kept) + hat.extra.row(i).squaredNorm();
        inflations[i] = 1 / std::max(1 - own, rounding);
        residuals.row(i) *= inflations[i];
        continue;
      }
      // Woodbury's identity keeps a large group's cost to that of the basis.
      const MatD own = hat.roots(group);
      const MatD given = residuals(group, Eigen::all);
      if (own.rows() <= own.cols()) {
        const MatD inverse = Cholesky<double>(-row_gram(own), 1).inverse();
        inflations(group) = inverse.diagonal();
        residuals(group, Eigen::all) = times(inverse, given);
      } else {
        const MatD whitened = Cholesky<double>(-column_gram(own), 1).whiten(own);
        inflations(group) = whitened.rowwise().squaredNorm().array() + 1;
        residuals(group, Eigen::all) = given + times(whitened, t_times(whitened, given));
      }
    }
  }

  MatD residuals;
  RowD inflations;
};

/// The answers of a fit without the `gaps`, where the targets are 0 and which are in no group.
/// Woodbury's identity gives its hat matrix.
MatD left_out_without(Hat hat, const Indices& gaps, const MatD& targets,
                      const std::vector<Indices>& groups) {
  const MatD own = gaps.empty() ? MatD() : hat.roots(gaps);
  if (own.rows() > own.cols()) {
    const MatD roots =
        Cholesky<double>(-column_gram(own), 1).whiten(hat.roots(all_indices(targets.rows())));
    return targets -
           LeftOut({roots, RowD::Ones(roots.cols()), t_times(roots, targets)}, targets, groups)
               .residuals;
  }
  if (!gaps.empty()) {
    hat.extra = Cholesky<double>(-row_gram(own), 1)
                    .whiten(times_t(hat.basis, MatD(own * hat.kept.cwiseSqrt().asDiagonal())));
  }
  return targets - LeftOut(hat, targets, groups).residuals;
}

/// The columns that have each set of gaps.
std::map<Indices, Indices> columns_by_gaps(const MatD& targets) {
  std::map<Indices, Indices> columns;
  for (Index t = 0; t < targets.cols(); ++t) {
    Indices gaps = all_indices(targets.rows());
    std::erase_if(gaps, [&](Index i) { return !std::isnan(targets(i, t)); });
    columns[gaps].push_back(t);
  }
  return columns;
}

} // namespace

KernelRidge::Estimate KernelRidge::operator()(const MatRef& rows) const {
  // Rounding grows as the ridge and the width fall. Rows far past the usual length of 1 could
  // overflow.
  constexpr double least_ridge = 5e-3;
  constexpr float longest = 1e6F;
  if (ridge * (width > 0 ? width : 1) >= least_ridge) {
    if (const Mat own = scaled_rows<float>(*this, rows); own.rowwise().norm().sum() < longest) {
      return estimate_in(*this, own);
    }
  }
  return estimate_in(*this, scaled_rows<double>(*this, rows));
}

KernelSpace::KernelSpace(const MatRef& rows, const Kernel& kernel, const Indices& centres)
    : model_{kernel.width} {
  learn_scales(model_, rows, kernel.deviation_floor);
  const bool is_primal = kernel.width == 0 && rows.cols() < std::ssize(centres);
  // The centres are rounded to floats, as a model file will hold them.
  model_.centres =
      scaled_rows<double>(model_, take_rows(rows, is_primal ? Indices() : centres)).cast<float>();
  MatD features(rows.rows(), is_primal ? rows.cols() + 1 : model_.centres.rows());
  RowD priors(rows.rows());
  constexpr Index batch = 256; // bounds what is held in double precision
  parallel_chunks(rows.rows(), batch, [&](Index first, Index size) {
    const MatD own =
        scaled_rows<double>(model_, rows.middleRows(first, size)).cast<float>().cast<double>();
    features.middleRows(first, size) = kernel_features(model_, own);
    priors.segment(first, size) = prior_variances(model_, own);
  });

  Spectrum<double> axes = kernel_axes(model_, features);
  energies_ = std::move(axes.values);
  directions_ = std::move(axes.vectors);
  basis_ = model_.centres.rows() == rows.rows() // the directions are then eigenvectors
               ? MatD(directions_.transpose() * energies_.asDiagonal())
               : times_t(features, directions_);
  unspanned_ = (priors - basis_.rowwise().squaredNorm().transpose()).cwiseMax(0);
  basis_.array().rowwise() /= energies_.array().sqrt().eval();
}

std::vector<double> KernelSpace::ridges() const {
  // From where only the kernel's own scale is left. A narrow Gaussian kernel on few samples gains
  // nothing from the smallest.
  constexpr float nearly_linear = 0.1F;
  return model_.width <= nearly_linear ? std::vector{1e1, 1e0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6}
                                       : std::vector{1e0, 1e-1, 1e-2, 1e-3};
}

std::vector<MatD> KernelSpace::left_out(const MatD& targets, const std::vector<double>& ridges,
                                        const std::vector<Indices>& groups) const {
  std::vector<MatD> answers(ridges.size(), MatD(targets.rows(), targets.cols()));
  for (const auto& [gaps, columns] : columns_by_gaps(targets)) {
    MatD own = targets(Eigen::all, columns);
    own(gaps, Eigen::all).setZero();
    std::vector<Indices> known = groups;
    for (Indices& group : known) {
      std::erase_if(group, [&, t = columns[0]](Index i) { return std::isnan(targets(i, t)); });
    }
    std::erase(known, Indices());
    const MatD projections = t_times(basis_, own);
    for (std::size_t k = 0; k < ridges.size(); ++k) {
      check_stop();
      answers[k](Eigen::all, columns) = left_out_without(
          {basis_, energies_.array() / (energies_.array() + ridges[k]), projections}, gaps, own,
          known);
    }
  }
  return answers;
}

KernelFit KernelSpace::fitted(const MatD& targets, const RowD& ridges,
                              const std::vector<Indices>& groups, const Indices& judged) const {
  KernelRidge model = model_;
  model.ridge = std::exp(ridges.array().log().mean()); // the variances have only one
  const Eigen::ArrayXd roots = energies_.transpose().array().sqrt();
  const Eigen::ArrayXd sums = energies_.transpose().array() + model.ridge;
  model.axes = (roots / sums.sqrt()).matrix().asDiagonal() * directions_;
  MatD projected = t_times(basis_, targets);
  const LeftOut common({basis_, energies_.array() / sums.transpose(), projected}, targets, groups);
  MatD answers = targets - common.residuals;
  if (targets.hasNaN() || ridges.minCoeff() < ridges.maxCoeff()) {
    for (Index t = 0; t < targets.cols(); ++t) {
      answers.col(t) = left_out(targets.col(t), {ridges[t]}, groups)[0];
    }
  }
  if (targets
          .hasNaN()) { // a gap that holds its own answer leaves the fit as it is without that row
    projected = t_times(basis_, MatD(targets.array().isNaN().select(answers, targets)));
  }
  for (Index k = 0; k < projected.rows(); ++k) {
    projected.row(k).array() *= roots[k] / (energies_[k] + ridges.array());
  }
  model.weights = t_times(projected, directions_);
  const RowD variances = model.ridge * common.inflations + unspanned_;
  model.usual_variance = judged.empty() ? variances.mean() : variances(judged).mean();
  const Row strangeness = (variances / model.usual_variance).cast<float>();
  return {std::move(model), answers.cast<float>(), strangeness};
}

KernelFit fit_kernel_ridge(const MatRef& rows, const Kernel& kernel, const Regression& problem) {
  constexpr Index enough_targets = 32; // to choose by
  constexpr double default_ridge = 0.01;
  const KernelSpace space(rows, kernel, problem.centres);
  const MatD targets = problem.targets.cast<double>();
  const MatD some = targets(
      Eigen::all, Eigen::seq(0, targets.cols() - 1, 1 + (targets.cols() - 1) / enough_targets));
  double best = default_ridge;
  double least_error = INFINITY;
  const std::vector<double> ridges =
      problem.judged.empty() ? std::vector<double>() : space.ridges();
  for (std::size_t k = 0; const MatD& answers : space.left_out(some, ridges, problem.groups)) {
    const MatD errors = answers - some;
    if (const double error = errors(problem.judged, Eigen::all).squaredNorm();
        error < least_error) {
      least_error = error;
      best = ridges[k];
    }
    ++k;
  }
  return space.fitted(targets, RowD::Constant(targets.cols(), best), problem.groups,
                      problem.judged);
}

} // namespace vicinal
