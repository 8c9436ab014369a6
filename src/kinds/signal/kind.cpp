// Spectra and other curves along an axis.
#include "kinds/kind.hpp"

#include "kinds/signal/signal.hpp"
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

class SignalKind : public Kind {
public:
  explicit SignalKind(const KindRequest& request) : Kind(request) {
    drawing = Drawing::curve;
    has_nuisances = is_library = true;
  }

  [[nodiscard]] std::optional<Mat> mended(const MatRef& samples,
                                          const Classes& classes) const override {
    return mend_training_signals(samples, classes);
  }

  [[nodiscard]] State learn(Mat& samples, const State& earlier) const override {
    State state;
    state.put("peak_width", Mat(Mat::Constant(1, 1, find_peak_width(samples, earlier))));
    return state;
  }

  [[nodiscard]] std::shared_ptr<const FittedKind> fitted(const State& kept) const override {
    return fitted_signals(kept.get("samples", State::some, features), kept);
  }

  [[nodiscard]] Gate gate() const override {
    return {Json::parse(
#include "signal_gate.json.inc"
                )
                .get<std::map<std::string, float>>()};
  }

  /// Values and slopes, whatever their offset and gain.
  [[nodiscard]] Inspected inspected(const Preprocessing& /*preprocessing*/) const override {
    // As shares of the length: slopes need a wide window, and errors are pooled over a narrow band.
    constexpr float slope_width = 0.01F;
    constexpr float pool_width = 0.002F;
    const Index points = features;
    const auto describe = [=](const Hypothesis& hypothesis) {
      const Mat values = standardised_signals(interpolated_rows(hypothesis.smooth));
      const float width = std::max(slope_width * static_cast<float>(points), 1.0F);
      return hstack(values, standardised_signals(derivatives(smoothed(values, points, width))));
    };
    const auto pool = Taps::gaussian(points, points, 1 + pool_width * static_cast<float>(points));
    return {.describe = describe,
            .grid = {1, points, 2},
            .explain = by_robust_fit(2, pool),
            .worst_share = 0.1F, // another substance differs at several bands
            .pool = pool,
            .moved_back = [](const Row& map, const Row& pose) {
              return Row(shifted(map, -pose[0]).cwiseMax(0));
            }};
  }

  [[nodiscard]] std::optional<float> peak_width(const State& kept) const override {
    return find_peak_width(kept.get("samples"), kept);
  }
};

std::optional<std::string> guess_signal(const MatRef& samples, const Schema& schema) {
  return std::ssize(schema.axis) >= shortest_signal ||
                 (!schema.image && !schema.encoder && are_signals(samples))
             ? std::optional("signal")
             : std::nullopt;
}

} // namespace

extern const KindEntry signal_entry{
    guess_signal, [](const KindRequest& request) -> std::shared_ptr<const Kind> {
      return request.shape == "signal" ? std::make_shared<SignalKind>(request) : nullptr;
    }};

} // namespace vicinal
