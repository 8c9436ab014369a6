// Spectra and other curves along an axis.
#include "kinds/kinds.hpp"
#include "kinds/ridge_views.hpp"
#include "kinds/signal/despiker.hpp"
#include "kinds/signal/errors.hpp"
#include "kinds/signal/signal.hpp"
#include "kinds/signal/views.hpp"
#include "numeric/axis.hpp"
#include "numeric/curves.hpp"
#include "numeric/plane.hpp"
#include "pipeline/json.hpp"

namespace vicinal {
namespace {

Mat standardised_signals(Mat rows) {
  for (auto row : rows.rowwise()) {
    row = (row.array() - row.mean()).matrix().stableNormalized();
  }
  return rows;
}

/// The chemist's usual preparation, which leaves out gain and a slow baseline.
Mat bends_of(const Mat& signals) {
  constexpr Index most_points = 600;
  constexpr float blurs_per_length = 300;
  constexpr float least_blur = 2;
  const Index points = signals.cols();
  const Mat rows = smoothed(signals, std::min(points, most_points),
                            std::max(static_cast<float>(points) / blurs_per_length, least_blur));
  return standardised_signals(derivatives(derivatives(rows)));
}

/// A view of the derivative of that `order`, with or without the standard normal variate's
/// correction for scatter.
View derivative_view(const char* name, int order, bool without_scatter) {
  const auto describe = [=](const Mat& signals) {
    constexpr float blurs_per_length = 300;
    constexpr float points_per_blur = 2;
    const auto points = static_cast<float>(signals.cols());
    const float blur = std::min(
        static_cast<float>(2 + order) * std::max(points / blurs_per_length / 3, 1.0F), points / 16);
    Mat rows = without_scatter && order < 2 ? standardised_signals(signals) : signals;
    if (order > 0) {
      rows = smoothed(rows, std::lround(points * std::min(points_per_blur / blur, 1.0F)), blur);
    }
    for (int k = 0; k < order; ++k) {
      rows = derivatives(rows);
    }
    return without_scatter && order == 2 ? standardised_signals(rows) : rows;
  };
  return ridge_view(name, 1, describe, {}, Use::quantities);
}

/// Each point over its noise, so that a blind end of the axis does not drown the rest.
View weighted_view(Index points) {
  View view = ridge_view("weighted", 1, {}, {}, Use::quantities);
  view.learn = [=](const Mat& signals, Random& random) {
    constexpr Index enough = 200;
    const Row noise =
        noise_along(take_rows(signals, random.choose(all_indices(signals.rows()), enough)));
    const float floor = quantile(noise, 0.25F) + 1e-3F * noise.maxCoeff();
    State state;
    state.put("point_weights",
              floor > 0 ? Mat(floor / (noise.array() + floor)) : Mat(Mat::Ones(1, points)));
    return state;
  };
  view.open = [=](const State& state) -> View::Describe {
    return [weights = Row(state.get("point_weights", 1, points))](const Hypothesis& hypothesis) {
      return Mat(hypothesis.smooth * weights.asDiagonal());
    };
  };
  return view;
}

class SignalKind : public Kind {
public:
  explicit SignalKind(const KindRequest& request) : Kind(request) {
    drawing = Drawing::curve;
    has_nuisances = is_library = true;
  }

  void amend(Schema& schema) const override {
    schema.image.reset();
    schema.channels = schema.axis.empty() ? 1 : 0;
  }

  [[nodiscard]] std::optional<Mat> repaired_training(const MatRef& samples,
                                                     const Classes& classes) const override {
    return repaired_training_signals(samples, classes);
  }

  [[nodiscard]] std::optional<Mat> despiked_training(const MatRef& samples,
                                                     const Classes& classes) const override {
    return without_stray_spikes(samples, classes);
  }

  [[nodiscard]] State learn(const Mat& samples, const State& earlier) const override {
    State state;
    state.put("peak_width", Mat(Mat::Constant(1, 1, find_peak_width(samples, earlier))));
    return state;
  }

  [[nodiscard]] std::shared_ptr<const FittedKind> fitted(const State& kept) const override {
    return fitted_signals(kept, features);
  }

  [[nodiscard]] Gate gate() const override {
    return with_defaults(Json::parse(
#include "signal_gate.json.inc"
        ));
  }

  [[nodiscard]] std::vector<View> views(const State& kept) const override {
    std::vector<View> all = signal_views(features, *peak_width(kept));
    // The priors are empirical. LC-LRD's own views already know much of what the first two do.
    all.insert(all.end(),
               {values_view(0.4F), used_for(Use::classes, direction_view(0.5F)),
                ranks_view(0.8F, features), used_for(Use::classes, level_view(1)),
                ridge_view("bends", 1.1F, bends_of, {}, Use::classes),
                used_for(Use::classes, patterns_view(3.5F, 1, features)),
                derivative_view("snv", 0, true), derivative_view("slopes", 1, false),
                derivative_view("snv_slopes", 1, true), derivative_view("bends", 2, false),
                derivative_view("snv_bends", 2, true), weighted_view(features)});
    return all;
  }

  [[nodiscard]] Row with_sound_values_back(const Row& given, Row repaired, const Mat& classmates,
                                           const State& kept) const override {
    return with_own_bands(given, std::move(repaired), classmates, *peak_width(kept));
  }

  /// The shape of the values and slopes, and then the signal as it is.
  [[nodiscard]] DetectorConfig detector_config(const CommonOptions& /*options*/,
                                               const State& /*scales*/) const override {
    // As shares of the length: slopes need a wide window, and errors are pooled over a narrow band.
    constexpr float slope_width = 0.01F;
    constexpr float pool_width = 0.002F;
    const Index points = features;
    const auto describe = [=](const Mat& signals) {
      const Mat values = standardised_signals(signals);
      const float width = std::max(slope_width * static_cast<float>(points), 1.0F);
      return hstack(values, standardised_signals(derivatives(smoothed(values, points, width))));
    };
    const auto pool = Taps::gaussian(points, points, 1 + pool_width * static_cast<float>(points));
    const Inspected shapes{.name = "shape",
                           .describe = describe,
                           .explain = by_robust_fit(2, pool),
                           .grid = {1, points, 2},
                           .worst_share = 0.1F, // another substance differs at several bands
                           .pool = pool};
    // The fit leaves what lies off the subspace, so here only its first few axes count as within.
    return {{shapes, {"subspace", std::identity(), by_subspace(1)}},
            [](const Mat& signals) { return gains_and_offsets(signals); }};
  }

  [[nodiscard]] std::optional<float> peak_width(const State& kept) const override {
    return find_peak_width(kept.get("samples"), kept);
  }
};

std::optional<Guess> guess_signal(const MatRef& samples, const Schema& schema) {
  if (std::ssize(schema.axis) >= shortest_signal || schema.channels == 1) {
    return Guess{"signal", Odds::sure};
  }
  const bool is_one_line = !schema.image || schema.image->size() == schema.image->width;
  const auto odds = is_one_line && !schema.encoder ? odds_of_signals(samples) : std::nullopt;
  return odds ? std::optional(Guess{"signal", *odds}) : std::nullopt;
}

} // namespace

const KindEntry signal_entry{
    guess_signal, [](const KindRequest& request) -> std::shared_ptr<const Kind> {
      return request.shape == "signal" ? std::make_shared<SignalKind>(request) : nullptr;
    }};

} // namespace vicinal
