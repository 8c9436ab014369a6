#pragma once

#include "numeric/matrix.hpp"

namespace vicinal {

/// Batch orthogonal matching pursuit (Rubinstein, Zibulevsky and Elad 2008). It never forms a
/// residual: each step updates the atoms' correlations with it, from their Gram matrix.
class Pursuit {
public:
  /// The atoms are borrowed, and of unit length.
  Pursuit(const Mat& atoms, Index nonzeros);

  /// A sample gets fewer atoms where they explain it already.
  [[nodiscard]] Codes code(const MatRef& samples) const;

private:
  const Mat& atoms_;
  Mat gram_;
  Index nonzeros_;
};

} // namespace vicinal
