#include "numeric/power_spectra.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"

#include <bit>
#include <numbers>
#include <unsupported/Eigen/FFT>

namespace vicinal {
namespace {

/// The power of each frame at each frequency, under Hann's window. A short signal is one frame.
Mat spectrogram(const Row& signal, Index frame, Index hop) {
  thread_local Eigen::FFT<float> fft({}, Eigen::FFT<float>::HalfSpectrum);
  const Index size = std::min(frame, signal.size());
  const float turn = std::numbers::pi_v<float> / static_cast<float>(size);
  const Row window =
      (Row::LinSpaced(size, 0.5F, static_cast<float>(size) - 0.5F) * turn).array().sin().square();
  const Index count = 1 + (signal.size() - size + hop - 1) / hop;
  Mat power(count, frame / 2 + 1);
  Row piece = Row::Zero(frame);
  Eigen::RowVectorXcf bins(power.cols());
  for (Index k = 0; k < count; ++k) {
    const Index first = count > 1 ? k * (signal.size() - size) / (count - 1) : 0;
    piece.head(size) = signal.segment(first, size).cwiseProduct(window);
    fft.fwd(bins.data(), piece.data(), frame);
    power.row(k) = bins.cwiseAbs2();
  }
  return power / window.squaredNorm();
}

/// Each stage's mean of the frames. A stage holds a tenth of the loudness, so neither pace nor
/// silence moves it.
Mat course_of(const Mat& band_power) {
  constexpr float quietest = 1e-4F; // of the mean power
  const Row loudness = band_power.rowwise().sum().array().sqrt().sqrt() + 1e-9F;
  Mat weights(PowerSpectra::stages, loudness.size());
  const float scale = PowerSpectra::stages / loudness.sum();
  float passed = 0;
  for (Index k = 0; k < loudness.size(); ++k) {
    const float place = scale * (passed + loudness[k] / 2) - 0.5F;
    const auto stages = Eigen::ArrayXf::LinSpaced(weights.rows(), 0, PowerSpectra::stages - 1);
    weights.col(k) = loudness[k] * (-2 * (stages - place).square()).max(-30.0F).exp();
    passed += loudness[k];
  }
  weights.array().colwise() /= weights.rowwise().sum().array().eval();
  return times(weights, Mat((band_power.array() + quietest * band_power.mean() + 1e-12F).log()));
}

/// How the rows of one channel oscillate.
Oscillation oscillation_in(Mat rows, bool series) {
  constexpr Index slow_cycles = 5;
  constexpr Index frame = 64;
  const Index length = rows.cols();
  if (length < frame) {
    return Oscillation::none;
  }
  for (auto row : rows.rowwise()) {
    row.array() -= row.mean();
    row.stableNormalize();
  }
  const auto n = static_cast<float>(rows.rows());
  const float shared = n > 1 ? (n * column_means(rows).squaredNorm() - 1) / (n - 1) : 0;
  const float skew = quantile(rows.array().cube().rowwise().sum().abs().matrix(), 0.5F) *
                     std::sqrt(static_cast<float>(length));
  if (shared >= 0.5F || skew >= 2) {
    return Oscillation::none;
  }
  float fast = 0; // the share of the power in more than a few cycles
  Row spectrum = Row::Constant(frame / 2 - 1, 1e-20F);
  for (const auto& row : rows.rowwise()) {
    const Row fine = spectrogram(row, length, length);
    fast += fine.tail(fine.size() - slow_cycles - 1).sum() / (fine.sum() + 1e-20F) / n;
    spectrum += column_means(spectrogram(row, frame, frame)).segment(1, spectrum.size());
  }
  const float flat = series ? 0 : std::exp(spectrum.array().log().mean()) / spectrum.mean();
  if (shared < 0.25F && skew < 1 && fast > 0.7F && flat < 0.8F && length >= 2 * frame) {
    return Oscillation::plain;
  }
  return fast > 0.3F && flat < 0.95F ? Oscillation::possible : Oscillation::none;
}

} // namespace

Index PowerSpectra::frame_for(Index length) {
  constexpr Index frames = 8; // fewer would make the spectrum noisy
  return std::clamp<Index>(
      static_cast<Index>(std::bit_floor(static_cast<std::size_t>(length / frames))), 64, 1024);
}

PowerSpectra::PowerSpectra(Index frame, Index channels)
    : frame_(frame), channels_(channels), bands_(std::min<Index>(frame / 4, 32), bins()) {
  constexpr float widening = 7; // of the highest band over the lowest, about as the ear has it
  const Row ends = ((Row::LinSpaced(bands() + 2, 0, std::log(widening)).array().exp() - 1) *
                    static_cast<float>(bins() - 1) / (widening - 1));
  const Eigen::ArrayXf places =
      Eigen::ArrayXf::LinSpaced(bins(), 0, static_cast<float>(bins() - 1));
  for (Index b = 0; b < bands(); ++b) {
    const float reach = std::max((ends[b + 2] - ends[b]) / 2, 1.0F);
    bands_.row(b) = (1 - (places - ends[b + 1]).abs() / reach).max(0.0F);
    bands_.row(b) /= bands_.row(b).sum();
  }
}

/// At another rate a frame lasts just as long, so its bins lie at the same frequencies.
Row PowerSpectra::operator()(const MatRef& recording, double speed) const {
  constexpr float quietest = 1e-5F; // of the mean power
  constexpr float silence = -80;
  const Index frame = std::max<Index>(2 * std::lround(static_cast<double>(frame_) * speed / 2), 8);
  Row all(features());
  for (Index c = 0; c < channels_; ++c) {
    auto [signal, mean] = restored_signal(recording.row(c));
    const float size = signal.stableNorm() / std::sqrt(static_cast<float>(signal.size()));
    signal /= std::max(size, std::numeric_limits<float>::min());
    const Mat own = spectrogram(signal, frame, signal.size() < 16 * frame ? frame / 4 : frame / 2);
    // A slower recording lacks the highest frequencies, and its filter has damped the next.
    const Index known = own.cols() < bins() ? own.cols() * 9 / 10 : bins();
    Mat power(own.rows(), bins());
    power.leftCols(known) = own.leftCols(known);
    power.rightCols(bins() - known).colwise() =
        own.middleCols(known - known / 4, known / 4).rowwise().mean();
    const Row spectrum = column_means(power);
    const float level =
        size > 0 ? 2 * std::log(size) - static_cast<float>(std::log(speed)) : silence;
    all.segment(c * bins(), bins()) =
        (spectrum.array() + quietest * spectrum.mean() + 1e-12F).log() + level;
    const Index course = stages * bands();
    all.segment(channels_ * bins() + c * course, course) =
        course_of(times_t(power, bands_)).reshaped<Eigen::RowMajor>().array() + level;
    all[features() - channels_ + c] = size > 0 ? std::asinh(mean / size) : 0;
  }
  return all;
}

Mat PowerSpectra::of_rows(const MatRef& rows) const {
  Mat all(rows.rows(), features());
  constexpr Index points_at_once = 1 << 16;
  parallel_chunks(rows.rows(), 1 + points_at_once / rows.cols(), [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      all.row(i) = (*this)(Mat::Map(rows.row(i).data(), channels_, rows.cols() / channels_));
    }
  });
  return all;
}

Oscillation oscillation_of(const MatRef& rows, Index channels, bool series) {
  constexpr Index enough_rows = 16;
  constexpr Index enough_points = 2048;
  const Index whole = rows.cols() / channels;
  const Index length = std::min(whole, enough_points) / 4 * 4;
  const Index count = std::min(rows.rows(), enough_rows);
  std::vector<Oscillation> each;
  for (Index c = 0; c < channels; ++c) {
    Mat some(count, length);
    for (Index i = 0; i < count; ++i) {
      some.row(i) =
          rows.row(i * rows.rows() / count).segment(c * whole + (whole - length) / 2, length);
    }
    each.push_back(oscillation_in(some.array().isFinite().select(some, 0), series));
  }
  std::ranges::sort(each); // a temperature may be logged beside a vibration
  return each[each.size() / 2];
}

} // namespace vicinal
