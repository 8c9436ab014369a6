#pragma once

#include "base/choices.hpp"
#include "pipeline/state.hpp"

namespace vicinal {

/// The options `power` and `scaling`. Both scalings leave rows of about unit length.
class Preprocessing {
public:
  /// Learns what standardising needs from those rows.
  static State learn(const CommonOptions& options, const MatRef& samples, const Indices& rows);
  Preprocessing(const CommonOptions& options, const State& state, Index features);

  /// NaNs stay as they are.
  [[nodiscard]] Mat apply(const MatRef& samples, const Indices& rows) const;
  [[nodiscard]] Mat apply(const MatRef& samples) const {
    return apply(samples, all_indices(samples.rows()));
  }

  /// Undoes `apply`. Unit scaling takes the length from the `raw` row.
  [[nodiscard]] Row inverse(const Row& prepared, const Row& raw) const;

  [[nodiscard]] Scaling scaling() const { return scaling_; }

private:
  float power_;
  Scaling scaling_;
  Row means_;
  Row scales_;
};

} // namespace vicinal
