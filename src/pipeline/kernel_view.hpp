#pragma once

#include "numeric/random.hpp"
#include "pipeline/state.hpp"
#include "solvers/regression/kernel_ridge.hpp"

#include <functional>

namespace vicinal {

/// A way to turn samples, just as they were given, into the rows of a kernel model.
struct KernelView {
  using Describe = std::function<Mat(const Mat& samples)>;

  std::string name;
  /// Its weight beside the method's, before left-out samples show its worth.
  float prior;
  Kernel kernel = {};
  /// What it needs to know of the training samples, though not of their labels.
  std::function<State(const Mat& samples, Random&)> learn = [](const Mat&, Random&) {
    return State();
  };
  /// From that. Throws unless it is sound.
  std::function<Describe(const State&)> open = [](const State&) { return std::identity(); };
  /// Its weight where nothing can be left out, from one sample of each class.
  std::function<float(const Mat&)> untested_prior = [](const Mat&) { return 0.0F; };
};

/// A view with its fitted model.
struct KernelModel {
  /// Also gives each sample's estimate by a model without its group.
  static std::pair<KernelModel, KernelRidge::Estimate>
  fit(const KernelView& view, const Mat& samples, const Regression& problem, int seed);
  /// Throws unless the state is that of samples with so many features, and so many targets.
  KernelModel(const KernelView& view, const State& state, Index features, Index targets);

  [[nodiscard]] KernelRidge::Estimate operator()(const Mat& samples) const {
    return (*ridge)(describe(samples));
  }

  std::string name;
  State state;
  KernelView::Describe describe;
  std::shared_ptr<const KernelRidge> ridge;
};

/// The rows of each group.
std::vector<Indices> group_members(const Classes& classes);

} // namespace vicinal
