#pragma once

#include "methods/lclrd.hpp"
#include "solvers/coding/admm.hpp"
#include "solvers/coding/printed.hpp"
#include "solvers/projection/metric.hpp"

namespace vicinal {

/// The coder and metric that LC-LRD's options select, over borrowed atoms.
class LclrdCoder {
public:
  LclrdCoder(const LclrdOptions& options, const Mat& atoms, const Mat& metric_axes,
             const Mat* atom_distances = nullptr);

  /// Codes a batch. `suspect` marks the values that repair replaced, and may be empty.
  [[nodiscard]] Coded code(const MatRef& samples, const Mask& suspect = {},
                           const Admits& admits = {}) const;

  struct Explained {
    Codes codes;
    /// Each sample's distance from its nearest atom in the metric, and from what its code rebuilds
    /// of its sound values.
    Row gaps;
    Row residuals;
  };
  [[nodiscard]] Explained explain(const Mat& samples, const Mask& suspect) const;

  [[nodiscard]] const Metric& metric() const { return metric_; }

private:
  LclrdOptions options_;
  const Mat& atoms_;
  const Mat* atom_distances_;
  Metric metric_;
  std::optional<RobustCoder> all_atoms_;
};

} // namespace vicinal
