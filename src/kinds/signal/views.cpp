#include "kinds/signal/views.hpp"

#include "numeric/curves.hpp"

namespace vicinal {
namespace {

float length_of(const Mat& signals) { return static_cast<float>(signals.cols()); }

Mat centred(Mat rows) { return rows.colwise() -= Eigen::VectorXf(rows.rowwise().mean()); }

Mat differences(const Mat& rows) {
  const Index size = std::max<Index>(rows.cols() - 1, 1);
  return rows.rightCols(size) - rows.leftCols(size);
}

Mat slopes(const Mat& signals) {
  return centred(differences(smoothed(signals, std::min<Index>(signals.cols(), 400),
                                      std::max(length_of(signals) / 80, 1.0F))));
}

/// The second derivative at the peaks' width. Strong peaks are compressed so that weak ones count,
/// and noise is not stretched.
Mat curvature(const Mat& signals, float peak_width) {
  const auto size = static_cast<Index>(length_of(signals) / std::max(peak_width / 1.5F, 1.0F));
  Mat bends = differences(differences(smoothed(signals, std::max<Index>(size, 1), peak_width)));
  for (auto row : bends.rowwise()) {
    const float noise = 3 * quantile(row.cwiseAbs(), 0.5F);
    row.array() *= (row.array().square() + noise * noise + 1e-20F).rsqrt().sqrt();
  }
  return centred(bends);
}

/// The roots of the heights above a baseline, which is the highest curve of wide steps below them.
Mat peak_heights(const Mat& signals) {
  const Mat curves = smoothed(signals, std::min<Index>(signals.cols(), 1000),
                              std::max(length_of(signals) / 500, 0.7F));
  const Index size = curves.cols();
  const Index steps = std::min<Index>(size, 64);
  const Index reach = steps / 16;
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
  return centred((curves - smoothed(floors, size, 1.3F)).cwiseMax(0).cwiseSqrt());
}

/// At each scale, how much the signal rises, falls and bends each way in each cell. A cell is
/// that many times the scale wide, or that share of the signal.
Mat bands(const Mat& signals, const Mat& given, float scales_wide, float share) {
  const float length = length_of(signals);
  Mat all(signals.rows(), 0);
  for (float scale = std::max(length / 400, 1.0F); scale < length / 12 || all.cols() == 0;
       scale *= 2) {
    const auto size = static_cast<Index>(std::min(length, std::ceil(2 * length / scale)));
    const Mat curves = smoothed(signals, size, scale);
    const float cells = std::ceil(length / std::max(scales_wide * scale, share * length));
    for (const Mat& response :
         {differences(curves), Mat(curves - smoothed(signals, size, 1.6F * scale))}) {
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
  const Eigen::VectorXf least = 1e-7F * hypothesis.smooth.cwiseAbs().rowwise().maxCoeff();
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
  const std::map<std::string, Preset> presets{{"lclrd", {defaults, Search()}}};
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
                .presets = presets};
  };
  // What a signal lacks is left out of each view, and not invented.
  const auto along_axis = [](const auto& describe) {
    return [describe](const Mat& signals, const Mat& given) {
      return with_gaps_of(given, describe(signals));
    };
  };
  std::vector<View> views{
      {.name = "values", .features = features, .presets = presets},
      view("curvature", 8,
           along_axis([=](const Mat& signals) { return curvature(signals, peak_width); })),
      view("slopes", 1, along_axis(slopes)),
      view("peaks", 1, along_axis(peak_heights)),
      view("bands", 1.5F,
           [](const Mat& signals, const Mat& given) { return bands(signals, given, 4, 0); }),
      view("texture", 1,
           [](const Mat& signals, const Mat& given) { return bands(signals, given, 0, 0.125F); })};
  views[1].presets["lclrd"].defaults["metric"] = "euclidean";
  views.back().spatial = false;
  // Where the level or the size of a signal is its class, or the rows are no signals after all.
  views.push_back({.name = "standardised",
                   .features = features,
                   .describe = above_rounding,
                   .prior = 0.3F,
                   .presets = presets,
                   .scaling = "standard",
                   .spatial = false});
  views.back().presets["lclrd"].defaults["shrinkage"] = 1.0;
  return views;
}

} // namespace vicinal
