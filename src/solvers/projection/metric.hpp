#pragma once

#include "numeric/sketch.hpp"

#include <optional>

namespace vicinal {

/// Finds the atoms near a sample, in the space where locality is measured.
class Metric {
public:
  struct Space {
    /// A projection, a row for each axis. None means the samples' own space.
    Mat axes;
    /// Compare the directions of projected samples, and not their lengths.
    bool angular = false;
    /// Add the squared distance in the samples' own space, at equal weight.
    bool mixed = false;
  };

  /// The atoms are borrowed.
  Metric(const Mat& atoms, Space space);
  Metric(const Metric&) = delete;
  Metric& operator=(const Metric&) = delete;
  ~Metric() = default;

  [[nodiscard]] Neighbours nearest(const MatRef& samples, Index count,
                                   const Admits& admits = {}) const;
  [[nodiscard]] Mat squared_distances(const MatRef& samples) const;

  /// The distance from each sample to its nearest atom.
  [[nodiscard]] Row gaps(const MatRef& samples) const;

  [[nodiscard]] const Mat& axes() const { return space_.axes; }

private:
  [[nodiscard]] Mat projected(const MatRef& samples) const;
  [[nodiscard]] Mat embedded(const MatRef& samples) const;
  [[nodiscard]] bool projects() const { return space_.axes.rows() > 0; }

  Space space_;
  Row centre_;
  float own_space_weight_ = 0;
  Mat points_;
  std::optional<SketchedSearch> search_;
};

} // namespace vicinal
