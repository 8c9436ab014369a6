#pragma once

#include "numeric/classes.hpp"

#include <optional>

namespace vicinal {

/// Takes out the glitches that show without a fit: spikes, by Hampel's filter, and dead bands.
class Despiker {
public:
  /// What many of the references have is no glitch.
  explicit Despiker(const Mat& references);

  /// With its spikes bridged, and NaN for its runs of zeros. Nothing if it has neither.
  [[nodiscard]] std::optional<Row> operator()(const Row& signal) const;

private:
  /// 1 at the points where no reference is 0.
  Row is_live_;
  /// The least height of a spike, as a multiple of the signal's range without it.
  float least_height_;
};

/// Training signals without their few tall spikes at places where no classmate has one. Nothing if
/// there are none, or if some classes have them clearly more often than others.
std::optional<Mat> without_stray_spikes(const MatRef& signals, const Classes& classes);

} // namespace vicinal
