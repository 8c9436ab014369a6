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
  /// With fewer than all rows, it is Nyström's approximation, whose time grows only in proportion.
  const Indices& centres;
};

struct KernelFit {
  KernelRidge model;
  /// Each row's estimate by a model without its group.
  Mat left_out;
  /// By the same models.
  Row strangeness;
};

/// One eigendecomposition gives the exact left-out errors for every ridge, and the least wins.
KernelFit fit_kernel_ridge(const MatRef& rows, const Kernel& kernel, const Regression& problem);

} // namespace vicinal
