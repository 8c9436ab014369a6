#pragma once

#include "numeric/matrix.hpp"

#include <optional>

namespace vicinal {

/// For rows about their mean, at a mean squared length of 1: x·y + 1 if the width is 0, and else
/// exp(-width ‖x - y‖²) / width, which is about as steep.
struct Kernel {
  float width = 0;
  /// If it is set, each column is first divided by its deviation, plus this share of the mean one.
  std::optional<float> deviation_floor = {};
};

/// Kernel ridge regression, which is also the mean of a Gaussian process. It works in double
/// precision wherever its ridge is small, as it is for spectra, which differ by little.
struct KernelRidge {
  struct Estimate {
    Mat values;
    /// The process's variance for each row, over that for a usual new sample.
    Row strangeness;
  };
  [[nodiscard]] Estimate operator()(const MatRef& rows) const;

  float width;
  Row means = {};
  Row scales = {};
  /// The scaled rows that others are compared with. Without any, a row's features are its values.
  Mat centres = {};
  /// A row for each target and for each principal axis, and a column for each feature.
  MatD weights = {};
  MatD axes = {};
  double ridge = 0;
  double usual_variance = 0;
};

struct Regression {
  const Mat& targets;
  /// The rows that are left out together.
  const std::vector<Indices>& groups;
  /// The rows whose errors choose the ridge. With none, it is a small one.
  const Indices& judged;
  const Indices& centres;
};

struct KernelFit {
  KernelRidge model;
  /// Each row's estimate by a model without its group.
  Mat left_out;
  /// By the same models.
  Row strangeness;
};

/// One eigendecomposition of some rows' kernel. It gives the exact left-out answers for any
/// targets and any ridge. A target is not learned from the rows where it is NaN.
class KernelSpace {
public:
  /// With fewer `centres` than rows, it is Nyström's approximation.
  KernelSpace(const MatRef& rows, const Kernel& kernel, const Indices& centres);

  /// The ridges that are worth a trial, from the largest down.
  [[nodiscard]] std::vector<double> ridges() const;
  /// For each ridge, each row's answers by a model without its group.
  [[nodiscard]] std::vector<MatD> left_out(const MatD& targets, const std::vector<double>& ridges,
                                           const std::vector<Indices>& groups) const;
  /// With a ridge for each target. The `judged` rows, or else all, show the usual variance.
  [[nodiscard]] KernelFit fitted(const MatD& targets, const RowD& ridges,
                                 const std::vector<Indices>& groups,
                                 const Indices& judged = {}) const;

private:
  KernelRidge model_;
  /// The rows' squared lengths along each principal axis, and the map from features onto those
  /// axes.
  RowD energies_;
  MatD directions_;
  /// The rows along those axes, with each column at unit length.
  MatD basis_;
  /// The part of each row's prior variance that the centres do not span.
  RowD unspanned_;
};

/// With the one ridge whose left-out error is least.
KernelFit fit_kernel_ridge(const MatRef& rows, const Kernel& kernel, const Regression& problem);

} // namespace vicinal
