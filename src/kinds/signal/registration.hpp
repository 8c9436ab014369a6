#pragma once

#include "numeric/matrix.hpp"

namespace vicinal {

/// Finds the shift at which a signal's detail is most like some training signal's, of any class.
class ShiftFinder {
public:
  explicit ShiftFinder(const Mat& samples);

  /// For each, what `shifted` must be given to put it in place; and the log of how much better it
  /// fits there.
  [[nodiscard]] std::pair<Row, Row> operator()(const Mat& samples) const;

private:
  /// For each sample and each shift of up to so many `steps`, the cosine with the most alike
  /// reference. A coarse search first picks the few that could be.
  [[nodiscard]] Mat best_cosines(const Mat& details, Index steps) const;

  Mat references_;
  Mat coarse_references_;
};

} // namespace vicinal
