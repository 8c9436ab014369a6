#pragma once

#include "numeric/matrix.hpp"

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
  /// Of a spike, over the range that is left without it.
  float least_height_;
};

} // namespace vicinal
