#pragma once

#include "pipeline/estimator.hpp"
#include "tasks/inspect/gauge.hpp"
#include "tasks/inspect/standards.hpp"

#include <list>

namespace vicinal {

/// Takes all the measures of a checklist, against some good samples.
class Bench {
public:
  /// It borrows the good samples. Unless it is empty, `known` is the state of an earlier bench of
  /// those, and only the views that it had are taken.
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
  [[nodiscard]] Found operator()(const Mat& samples,
                                 const std::vector<std::optional<Index>>& groups = {}) const;
  /// The finest grid of the views that have at least that weight.
  [[nodiscard]] ImageShape grid(const Standards& standards, float least_weight) const;

  /// Of each measure, with nothing learned yet.
  [[nodiscard]] const Standards& standards() const { return standards_; }
  struct Maps {
    /// A row for each sample.
    Mat errors;
    /// The error that hardly any good sample would reach in such a map.
    float limit;
  };
  /// The root mean square of the views' maps, on that `grid`. Where one stands far out, it counts
  /// for more.
  [[nodiscard]] Maps joined(const Found& found, const Standards& standards,
                            const ImageShape& grid) const;

private:
  std::list<Gauge> gauges_;
  std::function<Mat(const Mat&)> levels_;
  Standards standards_;
  std::map<std::uint64_t, Gauge::Kinship> twins_;
};

} // namespace vicinal
