#pragma once

#include "numeric/matrix.hpp"

namespace vicinal {

/// Fewer values are taken for a table's, unless the user says otherwise.
inline constexpr Index shortest_signal = 32;

/// Where the values of a signal lie. It only rises, or only falls.
using Axis = std::vector<double>;

/// Whether the numbers rise or fall in steps that change little, as wavelengths do and ids do not.
bool is_axis(const Axis& places);

/// The points that go on in the direction from the first to the last. The others repeat a place, or
/// lie where two detectors overlap.
Indices points_in_order(const Axis& places);

/// Takes signals from one axis to another.
class Resampler {
public:
  Resampler(const Axis& from, const Axis& to);

  /// NaN where `from` does not reach. Onto a finer axis it draws straight lines. Onto a coarser one
  /// every value counts, so that a narrow peak keeps its area.
  [[nodiscard]] std::vector<double> operator()(std::span<const double> values) const;
  /// The share of `to` that `from` reaches.
  [[nodiscard]] double coverage() const;

private:
  std::vector<std::vector<std::pair<Index, double>>> weights_;
};

} // namespace vicinal
