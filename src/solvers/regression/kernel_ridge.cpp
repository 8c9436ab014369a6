#include "solvers/regression/kernel_ridge.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"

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

/// Of the process before it has seen any sample.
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

/// With the hat matrix H, a group's left-out residuals are (I - H(g, g))⁻¹ times its own, and the
/// diagonal of that inverse times the ridge has their variances.
struct LeftOut {
  LeftOut(const MatD& basis, const RowD& kept_shares, MatD own_residuals,
          const std::vector<Indices>& groups)
      : residuals(std::move(own_residuals)), inflations(basis.rows()) {
    constexpr double rounding = 1e-14;
    const MatD roots = basis * kept_shares.cwiseSqrt().asDiagonal();
    for (const Indices& group : groups) {
      if (const Index i = group.front(); group.size() == 1) {
        inflations[i] = 1 / std::max(1 - roots.row(i).squaredNorm(), rounding);
        residuals.row(i) *= inflations[i];
        continue;
      }
      // Woodbury's identity keeps a large group's cost to that of the basis.
      const MatD own = roots(group, Eigen::all);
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

KernelFit fit_kernel_ridge(const MatRef& rows, const Kernel& kernel, const Regression& problem) {
  KernelRidge model{kernel.width};
  learn_scales(model, rows, kernel.deviation_floor);
  const bool is_primal = kernel.width == 0 && rows.cols() < std::ssize(problem.centres);
  // They are rounded as a model file will hold them.
  model.centres =
      scaled_rows<double>(model, take_rows(rows, is_primal ? Indices() : problem.centres))
          .cast<float>();
  MatD features(rows.rows(), is_primal ? rows.cols() + 1 : model.centres.rows());
  RowD priors(rows.rows());
  constexpr Index batch = 256; // bounds what is held in double precision
  parallel_chunks(rows.rows(), batch, [&](Index first, Index size) {
    const MatD own =
        scaled_rows<double>(model, rows.middleRows(first, size)).cast<float>().cast<double>();
    features.middleRows(first, size) = kernel_features(model, own);
    priors.segment(first, size) = prior_variances(model, own);
  });

  const auto [energies, directions] = kernel_axes(model, features);
  const MatD places = model.centres.rows() == rows.rows() // the directions are then eigenvectors
                          ? MatD(directions.transpose() * energies.asDiagonal())
                          : times_t(features, directions);
  const MatD basis = places * energies.cwiseSqrt().cwiseInverse().asDiagonal();
  const MatD targets = problem.targets.cast<double>();
  const MatD projected = t_times(basis, targets);

  // Powers of ten, from where only the kernel's own scale is left. A narrow Gaussian kernel on few
  // samples gains nothing from the smallest.
  constexpr float nearly_linear = 0.1F;
  using Powers = std::pair<int, int>;
  const bool is_untested = problem.judged.empty();
  const auto [most_power, least_power] = is_untested                     ? Powers{-2, -2}
                                         : kernel.width <= nearly_linear ? Powers{1, -6}
                                                                         : Powers{0, -3};
  const auto left_out_at = [&](double ridge, const auto& columns) {
    const RowD kept = energies.array() / (energies.array() + ridge);
    const MatD fit = times(basis, MatD(kept.asDiagonal() * projected(Eigen::all, columns)));
    return LeftOut(basis, kept, targets(Eigen::all, columns) - fit, problem.groups);
  };
  constexpr Index enough_targets = 32; // to choose by
  const auto some = Eigen::seq(0, targets.cols() - 1, 1 + (targets.cols() - 1) / enough_targets);
  double least_error = INFINITY;
  for (int power = most_power; power >= least_power; --power) {
    check_stop();
    const double ridge = std::pow(10.0, power);
    const double error =
        left_out_at(ridge, some).residuals(problem.judged, Eigen::all).squaredNorm();
    if (power == most_power || error < least_error) {
      least_error = error;
      model.ridge = ridge;
    }
  }
  const LeftOut best = left_out_at(model.ridge, Eigen::all);

  const Eigen::ArrayXd roots = energies.transpose().array().sqrt();
  const Eigen::ArrayXd sums = energies.transpose().array() + model.ridge;
  model.axes = (roots / sums.sqrt()).matrix().asDiagonal() * directions;
  model.weights = t_times(MatD((roots / sums).matrix().asDiagonal() * projected), directions);
  // What the centres do not span is unexplained too.
  const RowD variances = model.ridge * best.inflations +
                         (priors - places.rowwise().squaredNorm().transpose()).cwiseMax(0);
  model.usual_variance = is_untested ? variances.mean() : variances(problem.judged).mean();
  const Row strangeness = (variances / model.usual_variance).cast<float>();
  return {std::move(model), (targets - best.residuals).cast<float>(), strangeness};
}

} // namespace vicinal
