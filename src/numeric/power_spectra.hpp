#pragma once

#include "numeric/matrix.hpp"

// What stands for a recording, whatever its length: the logarithms of its power.
namespace vicinal {

/// A row holds each channel's power spectrum (Welch 1967); then each one's course, which is its
/// power in some bands at each of some stages in time; and then each one's offset.
class PowerSpectra {
public:
  static constexpr Index stages = 10;
  static constexpr Index fewest_points = 16;

  /// The points in a frame that suit recordings of that usual length.
  static Index frame_for(Index length);
  PowerSpectra(Index frame, Index channels);

  [[nodiscard]] Index bins() const { return frame_ / 2 + 1; }
  [[nodiscard]] Index bands() const { return bands_.rows(); }
  [[nodiscard]] Index features() const { return channels_ * (bins() + stages * bands() + 1); }
  /// A row for each band, with the weight of each bin.
  [[nodiscard]] const Mat& band_weights() const { return bands_; }

  /// The spectra of a recording with a row for each channel, at `speed` times the usual rate.
  [[nodiscard]] Row operator()(const MatRef& recording, double speed = 1) const;
  /// The spectra of many recordings, each a row that holds one channel after another.
  [[nodiscard]] Mat of_rows(const MatRef& rows) const;

private:
  Index frame_;
  Index channels_;
  Mat bands_;
};

enum class Oscillation { none, possible, plain };

/// Whether rows, of one channel after another, swing about their means, each in a phase of its own.
/// Unless they are known to be `series`, they must not be white, as unrelated columns are.
Oscillation oscillation_of(const MatRef& rows, Index channels, bool series);

/// A signal about its mean, without gaps and dropouts, and with its clicks and clipped points
/// replaced by what the others predict (Janssen et al. 1986). Also gives that mean.
std::pair<Row, float> restored_signal(const Row& given);

} // namespace vicinal
