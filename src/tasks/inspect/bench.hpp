#pragma once

#include "pipeline/estimator.hpp"
#include "tasks/inspect/gauge.hpp"
#include "tasks/inspect/standards.hpp"

#include <list>

namespace vicinal {

/// Takes all the measures of a checklist, against some good samples.
class Bench {
public:
  /// What the `known` state of an earlier bench of the same samples holds is not found again.
  Bench(Checklist checklist, const Examples& good, const State& known);
  [[nodiscard]] State state() const;

  struct Found {
    /// Logarithms: two sizes of each view's errors, and then the levels.
    Mat measures;
    /// Each view's errors, at each place of its own grid.
    std::vector<Mat> maps;
  };
  /// Of samples at the working size, without gaps. One of the good samples is measured without
  /// itself and its group, and so is any other whose group is given.
  [[nodiscard]] Found operator()(const Mat& samples, Indices groups = {}) const;
  [[nodiscard]] ImageShape grid() const { return gauges_.front().grid(); }

  /// Of each measure, with nothing learned yet.
  [[nodiscard]] const Standards& standards() const { return standards_; }
  /// The mean of the views' `maps`, at the weights in those standards, on the `grid`.
  [[nodiscard]] Mat joined(const std::vector<Mat>& maps, const Standards& standards) const;

private:
  std::list<Gauge> gauges_;
  std::function<Mat(const Mat&)> levels_;
  Standards standards_;
  std::map<std::uint64_t, Index> group_by_fingerprint_;
};

} // namespace vicinal
