#include "kinds/ridge_views.hpp"

#include "base/fail.hpp"
#include "numeric/curves.hpp"
#include "numeric/neighbours.hpp"
#include "numeric/patterns.hpp"

namespace vicinal {
namespace {

/// Each channel, as a row of its own, at so many points at most. More cost time and show no more.
Mat shortened_channels(const Mat& signals, Index length) {
  constexpr Index most_points = 512;
  constexpr float blur = 0.4F; // in the new points
  const auto channels = Mat::Map(signals.data(), signals.size() / length, length);
  return length <= most_points
             ? Mat(channels)
             : smoothed(channels, most_points, blur * static_cast<float>(length) / most_points);
}

/// The mean and the deviation of all values. The deviation of flat values is taken as 1.
Row level_of(const Mat& values) {
  const auto mean = static_cast<float>(values.cast<double>().mean());
  const auto deviation =
      static_cast<float>(std::sqrt((values.cast<double>().array() - mean).square().mean()));
  return Row{{mean, deviation > 0 ? deviation : 1}};
}

Mat levelled_signals(const Mat& signals, Index length, const Mat& levels) {
  Mat channels = shortened_channels(signals, length);
  for (Index k = 0; k < channels.rows(); ++k) {
    const Row level =
        levels.rows() > 1 ? Row(levels.row(k % levels.rows())) : level_of(channels.row(k));
    channels.row(k) = (channels.row(k).array() - level[0]) / level[1];
  }
  return Mat::Map(channels.data(), signals.rows(), channels.size() / signals.rows());
}

Mat log_lengths(const Mat& rows) {
  const MatD lengths = rows.cast<double>().rowwise().norm();
  return lengths.cwiseMax(std::numeric_limits<float>::min()).array().log().cast<float>();
}

} // namespace

View ridge_view(const std::string& name, float prior,
                const std::function<Mat(const Mat&)>& describe, Kernel kernel, Use use) {
  return {.name = "ridge/" + name,
          .describe = [=](const Hypothesis& hypothesis) { return describe(hypothesis.smooth); },
          .prior = prior,
          .spatial = false,
          .use = use,
          .kernel = kernel};
}

View used_for(Use use, View view) {
  view.use = use;
  return view;
}

View values_view(float prior) { return ridge_view("values", prior, std::identity()); }

View distances_view(float prior) {
  return ridge_view("distances", prior, std::identity(), {.width = 0.5F});
}

View standardised_view(float prior) {
  return ridge_view("standardised", prior, std::identity(), {.deviation_floor = 0});
}

View direction_view(float prior) {
  return ridge_view("direction", prior, [](Mat rows) {
    for (auto row : rows.rowwise()) {
      row.stableNormalize();
    }
    return rows;
  });
}

View level_view(float prior) {
  View view = ridge_view("level", prior, log_lengths, {.width = 2});
  // Level tells classes apart if every two differ far more in it than in shape.
  view.one_shot_weight = [](Mat samples) {
    constexpr float usual_drift = 0.1F; // of an instrument's gain, or of the light
    constexpr float steepness = 4;
    constexpr float decisive = 100;
    const Mat levels = squared_distances_within(log_lengths(samples));
    for (auto row : samples.rowwise()) {
      row.stableNormalize();
    }
    Mat odds =
        levels.array() / (squared_distances_within(samples).array() + usual_drift * usual_drift);
    odds.diagonal().setConstant(decisive);
    return std::min(std::pow(odds.minCoeff(), steepness), decisive);
  };
  return view;
}

View ranks_view(float prior, Index features, Use use) {
  // A column becomes a few steps, each of which rises between two of its quantiles. Distances are
  // then about the sums of differences in rank. Wide rows get fewer, for time's sake.
  constexpr Index most_steps = 6;
  constexpr Index most_features = 3000;
  const auto learn = [=](const Mat& samples, Random& /*random*/) {
    const Index steps = std::clamp(most_features / features, Index{1}, Index{most_steps});
    Mat columns = samples.transpose();
    Mat quantiles(steps + 1, features);
    for (Index j = 0; j < features; ++j) {
      std::ranges::sort(std::span(columns.row(j).data(), columns.cols()));
      for (Index k = 0; k <= steps; ++k) {
        const Index place = k * (samples.rows() - 1);
        quantiles(k, j) =
            std::lerp(columns(j, place / steps), columns(j, (place + steps - 1) / steps),
                      static_cast<float>(place % steps) / static_cast<float>(steps));
      }
    }
    State state;
    state.put("quantiles", quantiles);
    return state;
  };
  const auto open = [=](const State& state) -> View::Describe {
    const Mat& quantiles = state.get("quantiles", State::some, features);
    const Index steps = quantiles.rows() - 1;
    const Mat lows = quantiles.topRows(steps);
    const Mat widths =
        (quantiles.bottomRows(steps) - lows).cwiseMax(std::numeric_limits<float>::min());
    return [=](const Hypothesis& hypothesis) {
      const Mat& samples = hypothesis.smooth;
      Mat rows(samples.rows(), lows.size());
      for (Index i = 0; i < rows.rows(); ++i) {
        Mat::Map(rows.row(i).data(), steps, features) =
            ((-lows).rowwise() + samples.row(i)).cwiseMax(0).cwiseMin(widths).cwiseQuotient(widths);
      }
      if (use == Use::classes) {
        return rows;
      }
      // Without this, a rank would stop at the last training sample, and show no doubt beyond it.
      const Row span = widths.colwise().sum();
      const Mat inside = samples.rowwise() - lows.row(0);
      const Mat beyond = (-inside).cwiseMax(inside.rowwise() - span).cwiseMax(0);
      const Mat shares = (beyond.array().rowwise() / span.array()).min(1.0F);
      return hstack(rows, Mat(shares.rowwise().maxCoeff()));
    };
  };
  View view = ridge_view("ranks", prior, {}, {.width = 0.5F}, use);
  view.learn = learn;
  view.open = open;
  return view;
}

View patterns_view(float prior, Index channels, Index length) {
  const auto learn = [=](const Mat& samples, Random& random) {
    Mat levels(channels, 2);
    for (Index c = 0; c < channels; ++c) {
      levels.row(c) = level_of(samples.middleCols(c * length, length));
    }
    const Patterns patterns =
        Patterns::learn(levelled_signals(samples, length, levels), channels, random);
    State state;
    state.put("channel_levels", levels);
    state.put("sources", patterns.sources);
    state.put("levels", patterns.levels);
    return state;
  };
  const auto open = [=](const State& state) -> View::Describe {
    const Mat& sources = state.get("sources", State::some, 1 + Patterns::most_mixed);
    const Patterns patterns{sources, state.get("levels", sources.rows(), State::some)};
    if (sources.rows() % Patterns::filters != 0 || sources.minCoeff() < -1 ||
        sources.col(0).minCoeff() < 1 || sources.col(0).maxCoeff() > static_cast<float>(length) ||
        sources.rightCols(Patterns::most_mixed).maxCoeff() >= static_cast<float>(channels)) {
      fail("the model's patterns are malformed; train it again");
    }
    return [=, levels = state.get("channel_levels", channels, 2)](const Hypothesis& hypothesis) {
      return patterns(levelled_signals(hypothesis.smooth, length, levels), channels);
    };
  };
  // A pattern that the training samples hardly show must not be blown up.
  View view = ridge_view("patterns", prior, {}, {.deviation_floor = 0.3F});
  view.one_shot_weight = [](const Mat&) { return 0.4F; };
  view.learn = learn;
  view.open = open;
  return view;
}

} // namespace vicinal
