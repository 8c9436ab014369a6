#pragma once

#include "numeric/matrix.hpp"

#include <string>

// Thresholds from held-out samples (Vovk et al. 2005). A new sample is as likely to fall in any of
// the gaps between those, or beyond them.
namespace vicinal {

/// The highest of the values, in order, that no more than this share of new samples falls below;
/// or else the lowest.
float conformal_threshold(const Row& sorted, double rate);

/// What a threshold from so many samples does, where that rate is asked for.
struct Promise {
  Promise(Index count, double asked);

  [[nodiscard]] bool is_kept() const;
  /// As in "of new `samples`, 5 % will `fate`".
  [[nodiscard]] std::string text(std::string_view samples, std::string_view fate) const;

  Index count;
  double asked;
  /// The share of new samples below the threshold: its mean over draws of the `count`, and what it
  /// passes in one draw of 20.
  double mean;
  double unlucky = 0.5;
};

} // namespace vicinal
