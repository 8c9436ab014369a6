#include "kinds/picture/picture.hpp"
#include "numeric/order.hpp"

namespace vicinal {
namespace {

// The thresholds here are empirical. Looser ones find more pictures, and take more else for one.
constexpr float shape_epsilon = 1e-30F; // for samples that are all alike

/// The correlation of values that lie `lag` apart.
float correlation(const Mat& centred, Index lag) {
  const Index overlap = centred.cols() - lag;
  const auto left = centred.leftCols(overlap);
  const auto right = centred.rightCols(overlap);
  return left.cwiseProduct(right).sum() / (left.norm() * right.norm() + shape_epsilon);
}

Row squared_steps(const Mat& centred, Index lag) {
  return column_means(
      (centred.rightCols(centred.cols() - lag) - centred.leftCols(centred.cols() - lag))
          .cwiseAbs2());
}

/// A periodic signal runs on from one period to the next. A picture's lines end, or are blank
/// there.
bool has_seams(const Mat& centred, Index line, Index channels) {
  // Where there is no seam, both ratios are about 1.
  constexpr float blank = 0.4F;
  constexpr float broken = 1.4F;
  constexpr float least_correlation = 0.4F;
  const auto at_seams = [&](const Row& all) {
    return all(Eigen::seq(line - channels, all.size() - 1, line)).mean() / all.mean();
  };
  const float variance = at_seams(column_means(centred.cwiseAbs2()));
  const bool too_damaged_to_tell = correlation(centred, channels) < least_correlation;
  return variance < blank || at_seams(squared_steps(centred, channels)) > broken * variance ||
         too_damaged_to_tell;
}

/// A pixel's channels differ from each other more, or far less, than from the next pixel's.
bool has_three_channels(const Mat& centred) {
  constexpr float between_pixels = 1.3F; // in a grey picture, every third step is as any other
  const Row steps = squared_steps(centred, 1);
  Row usual(3); // medians, since the seams between lines may all be third steps
  for (Index k = 0; k < 3; ++k) {
    usual[k] = quantile(Row(steps(Eigen::seq(k, steps.size() - 1, 3))), 0.5F);
  }
  return correlation(centred, 3) > correlation(centred, 2) ||
         usual[2] > between_pixels * usual.mean();
}

/// How much more alike values are a line apart than half a line apart; 0 if not as in a picture.
float likeness(const Mat& centred, const ImageShape& shape) {
  const Index step = shape.channels;
  const Index line = shape.width * step;
  const float below = correlation(centred, line);
  const float far = correlation(centred, shape.width / 2 * step);
  // A correlation's standard error is 1 / √n.
  constexpr float least_lead = 0.02F;
  constexpr float standard_errors = 5;
  const float chance = least_lead + standard_errors / std::sqrt(static_cast<float>(centred.size()));
  const auto beats = [&](Index lag) { return below > correlation(centred, lag); };
  const bool peaks = std::min(below, correlation(centred, step)) > std::max(far, 0.0F) + chance &&
                     beats(line - step) && beats(line + step) && beats(2 * line);
  return peaks ? below : 0;
}

Mat centred_rows(const MatRef& samples) {
  constexpr Index enough_values = 400'000; // each width that is tried reads them
  Mat centred = some_rows(samples, enough_values);
  centred /= std::max(centred.cwiseAbs().maxCoeff(), shape_epsilon);
  centred.rowwise() -= column_means(centred);
  centred.colwise() -= centred.rowwise().mean();
  return centred;
}

} // namespace

bool repeat_by_line(const MatRef& samples, const ImageShape& shape) {
  constexpr float clear_lead = 0.25F;
  const Mat centred = centred_rows(samples);
  return correlation(centred, shape.width) >
         std::max(correlation(centred, shape.width / 2), 0.0F) + clear_lead;
}

std::optional<ImageShape> find_picture_shape(const MatRef& samples) {
  constexpr Index most_aspect = 6;
  const Index features = samples.cols();
  const Mat centred = centred_rows(samples);

  const Index channels = features % 3 == 0 &&
                                 features >= 3 * least_picture_side * least_picture_side &&
                                 has_three_channels(centred)
                             ? 3
                             : 1;
  std::optional<ImageShape> best;
  float best_likeness = 0;
  for (Index width = least_picture_side; width * least_picture_side * channels <= features;
       ++width) {
    const ImageShape shape{features / channels / width, width, channels};
    if (shape.size() == features &&
        std::max(shape.height, width) <= most_aspect * std::min(shape.height, width)) {
      if (const float found = likeness(centred, shape);
          found > best_likeness && has_seams(centred, width * channels, channels)) {
        best_likeness = found;
        best = shape;
      }
    }
  }
  return best;
}

} // namespace vicinal
