#include "kinds/signal/views.hpp"

#include "numeric/curves.hpp"

namespace vicinal {
namespace {

// The views' scales and priors are empirical. A finer scale keeps narrower peaks, and more noise.

float length_of(const Mat& signals) { return static_cast<float>(signals.cols()); }

Mat centred(Mat rows) { return rows.colwise() -= Eigen::VectorXf(rows.rowwise().mean()); }

Mat differences(const Mat& rows) {
  const Index size = std::max<Index>(rows.cols() - 1, 1);
  return rows.rightCols(size) - rows.leftCols(size);
}

Mat slopes(const Mat& signals) {
  constexpr Index most_points = 400;
  constexpr float blurs_per_length = 80;
  return centred(differences(smoothed(signals, std::min(signals.cols(), most_points),
                                      std::max(length_of(signals) / blurs_per_length, 1.0F))));
}

/// The second derivative at the peaks' width. Strong peaks are compressed so that weak ones count,
/// and noise is not stretched.
Mat curvature(const Mat& signals, float peak_width) {
  constexpr float points_per_width = 1.5F;
  constexpr float noise_in_medians = 3; // about two deviations of normal noise
  constexpr float epsilon = 1e-20F;
  const auto size =
      static_cast<Index>(length_of(signals) / std::max(peak_width / points_per_width, 1.0F));
  Mat bends = differences(differences(smoothed(signals, std::max<Index>(size, 1), peak_width)));
  for (auto row : bends.rowwise()) {
    const float noise = noise_in_medians * quantile(row.cwiseAbs(), 0.5F);
    row.array() *= (row.array().square() + noise * noise + epsilon).rsqrt().sqrt();
  }
  return centred(bends);
}

/// The roots of the heights above a baseline, which is the highest curve of wide steps below them.
Mat peak_heights(const Mat& signals) {
  constexpr Index most_points = 1000;
  constexpr Index most_steps = 64;
  constexpr float blurs_per_length = 500;
  constexpr float least_blur = 0.7F;
  constexpr Index reaches_per_length = 16; // a hump more than two reaches wide is baseline
  constexpr float step_blur = 1.3F;        // rounds the steps' corners
  const Mat curves = smoothed(signals, std::min(signals.cols(), most_points),
                              std::max(length_of(signals) / blurs_per_length, least_blur));
  const Index size = curves.cols();
  const Index steps = std::min(size, most_steps);
  const Index reach = steps / reaches_per_length;
  Mat lows(curves.rows(), steps);
  for (Index k = 0; k < steps; ++k) {
    const Index first = std::max<Index>(k - reach, 0) * size / steps;
    lows.col(k) = curves.middleCols(first, std::min(k + reach + 1, steps) * size / steps - first)
                      .rowwise()
                      .minCoeff();
  }
  Mat floors(curves.rows(), steps);
  for (Index k = 0; k < steps; ++k) {
    const Index first = std::max<Index>(k - reach, 0);
    floors.col(k) =
        lows.middleCols(first, std::min(k + reach + 1, steps) - first).rowwise().maxCoeff();
  }
  return centred((curves - smoothed(floors, size, step_blur)).cwiseMax(0).cwiseSqrt());
}

/// At each scale, how much the signal rises, falls and bends each way in each cell. A cell is
/// that many times the scale wide, or that share of the signal.
Mat bands(const Mat& signals, const Mat& given, float scales_wide, float share) {
  // Scales to the length.
  constexpr float finest = 400;
  constexpr float coarsest = 12;
  constexpr float surround = 1.6F; // at this ratio, two Gaussians differ by about a Laplacian
  const float length = length_of(signals);
  Mat all(signals.rows(), 0);
  for (float scale = std::max(length / finest, 1.0F); scale < length / coarsest || all.cols() == 0;
       scale *= 2) {
    const auto size = static_cast<Index>(std::min(length, std::ceil(2 * length / scale)));
    const Mat curves = smoothed(signals, size, scale);
    const float cells = std::ceil(length / std::max(scales_wide * scale, share * length));
    for (const Mat& response :
         {differences(curves), Mat(curves - smoothed(signals, size, surround * scale))}) {
      const auto pooled = [&](const Mat& part) {
        return smoothed(part.cwiseMax(0), static_cast<Index>(cells), length_of(part) / cells / 2);
      };
      Mat band = hstack(pooled(response), pooled(-response)).cwiseSqrt();
      normalise_rows(band);
      for (const Index first : {Index{0}, band.cols() / 2}) {
        all = hstack(all, with_gaps_of(given, band.middleCols(first, band.cols() / 2)));
      }
    }
  }
  return all;
}

/// The far tails of a simulated peak vary by next to nothing, and standardising would blow them up.
Mat above_rounding(const Hypothesis& hypothesis) {
  constexpr float rounding = 1e-7F; // about a float's
  const Eigen::VectorXf least = rounding * hypothesis.smooth.cwiseAbs().rowwise().maxCoeff();
  const Mat& signals = hypothesis.samples;
  return (signals.array().abs() < least.replicate(1, signals.cols()).array()).select(0, signals);
}

} // namespace

std::vector<View> signal_views(Index features, float peak_width) {
  // The classes of curves differ by little, and vary by less. Candidates tie or win by chance
  // there, so the weighing of views is all the tuning.
  const Settings defaults{{"power", 1.0},    {"repair_scope", "none"}, {"alpha", 0.0},
                          {"metric", "lda"}, {"shrinkage", 0.03},      {"n_neighbors", 64},
                          {"sigma", 0.8},    {"locality", 0.03}};
  const Preset preset{defaults, Search()};
  const auto view = [&](const char* name, float prior, const auto& describe) {
    return View{.name = name,
                .features = describe(Mat::Zero(1, features), Mat::Zero(1, features)).cols(),
                .describe =
                    [describe](const Hypothesis& hypothesis) {
                      Mat signals = centred(hypothesis.smooth);
                      for (auto signal : signals.rowwise()) {
                        signal.stableNormalize();
                      }
                      return describe(signals, hypothesis.samples);
                    },
                .prior = prior,
                .preset = preset};
  };
  // What a signal lacks is left out of each view, and not invented.
  const auto along_axis = [](const auto& describe) {
    return [describe](const Mat& signals, const Mat& given) {
      return with_gaps_of(given, describe(signals));
    };
  };
  constexpr float curvature_prior = 8;
  constexpr float bands_prior = 1.5F;
  // In scales, and as a share of the signal.
  constexpr float band_cell = 4;
  constexpr float texture_cell = 0.125F;
  std::vector<View> views{{.name = "values", .features = features, .preset = preset},
                          view("curvature", curvature_prior, along_axis([=](const Mat& signals) {
                                 return curvature(signals, peak_width);
                               })),
                          view("slopes", 1, along_axis(slopes)),
                          view("peaks", 1, along_axis(peak_heights)),
                          view("bands", bands_prior,
                               [](const Mat& signals, const Mat& given) {
                                 return bands(signals, given, band_cell, 0);
                               }),
                          view("texture", 1, [](const Mat& signals, const Mat& given) {
                            return bands(signals, given, 0, texture_cell);
                          })};
  views[1].preset.defaults["metric"] = "euclidean";
  views[1].preset.defaults["shrinkage"] = 3.0;
  views[3].use = views[4].use = Use::retired;
  views.back().spatial = false;
  // Where the level or the size of a signal is its class, or the rows are no signals after all.
  views.push_back({.name = "standardised",
                   .features = features,
                   .describe = above_rounding,
                   .prior = 0.3F,
                   .preset = preset,
                   .scaling = "standard",
                   .spatial = false});
  views.back().preset.defaults["shrinkage"] = 1.0;
  return views;
}

} // namespace vicinal
