#include "kinds/signal/signal.hpp"

#include "base/lazy.hpp"
#include "base/parallel.hpp"
#include "kinds/signal/despiker.hpp"
#include "kinds/signal/errors.hpp"
#include "kinds/signal/registration.hpp"
#include "numeric/curves.hpp"
#include "numeric/neighbours.hpp"

#include <set>

namespace vicinal {
namespace {

constexpr Index most_references = 1000;
/// As a share of a signal's range, the error that is repaired even where it changes no answer.
constexpr float gross_error = 0.2F;
/// A repair leaves errors below this share of the range, though the answer ignores them.
constexpr float visible_error = 0.02F;

/// About the deviation of each row's noise, as a share of its range.
Row grains(const Mat& signals) {
  Row found(signals.rows());
  for (Index i = 0; const Row signal : signals.rowwise()) {
    const Row bends = (shifted(signal, 1) + shifted(signal, -1) - 2 * signal).cwiseAbs();
    found[i++] = 0.6F * quantile(bends, 0.5F) / (signal.maxCoeff() - signal.minCoeff() + 1e-30F);
  }
  return found;
}

/// The noise that needs no smoothing: that of most references, plus a little of the difference
/// between each one's detail and its nearest neighbour's.
float harmless_grain(const Mat& references) {
  Mat details = references - smoothed(references, references.cols(),
                                      2 + static_cast<float>(references.cols()) / 50);
  details.array().colwise() /=
      (references.rowwise().maxCoeff() - references.rowwise().minCoeff()).array() +
      1e-6F * references.cwiseAbs().rowwise().maxCoeff().array() +
      1e-30F; // a flat one has only rounding
  Mat gaps = squared_distances_within(details) / details.cols();
  gaps.diagonal().setConstant(gaps.maxCoeff());
  return quantile(grains(references), 0.9F) +
         0.15F * std::sqrt(std::max(quantile(gaps.rowwise().minCoeff(), 0.5F), 0.0F));
}

Mat rows_without_errors(Mat signals, const Decomposition& found, float least = 0) {
  for (Index i = 0; i < signals.rows(); ++i) {
    signals.row(i) = without_errors(signals.row(i), found.fit.row(i), found.weights.row(i), least);
  }
  return signals;
}

/// What tells real errors from peaks that the wrong references cannot follow. All are about
/// curvature: how much of the signal's and of the fit's is ignored, and how ill the rest fits.
Features features_of(const Mat& signals, const Decomposition& found) {
  const auto bends = [](const Mat& rows) {
    return Eigen::ArrayXXd(derivatives(derivatives(smoothed(rows, rows.cols(), 2))).cast<double>());
  };
  const auto share = [](const Eigen::ArrayXXd& part, const Eigen::ArrayXXd& whole) {
    return Row((part.rowwise().sum() / (whole.rowwise().sum() + 1e-100)).min(4.0).cast<float>());
  };
  const Eigen::ArrayXXd sound = found.weights.cast<double>();
  const Eigen::ArrayXXd known = (!signals.array().isNaN()).cast<double>();
  const Eigen::ArrayXXd own = bends(interpolated_rows(signals));
  const Eigen::ArrayXXd fit = bends(found.fit);
  return {{"area", share(known - sound, known)},
          {"energy", share((known - sound) * own.square(), known * own.square())},
          {"overlap", share((known - sound) * fit.square(), known * fit.square())},
          {"misfit", share(sound * (own - fit).square(), sound * own.square()).cwiseSqrt()}};
}

class FittedSignals : public FittedKind {
public:
  /// `some` of the `kept` samples show what is usual, and the corrections consult those `rows`.
  FittedSignals(const Mat& some, State kept, Indices rows)
      : usual_grain_(harmless_grain(some)), despiker_(some), kept_(std::move(kept)),
        rows_(std::move(rows)) {}

  void remove_noise(Hypothesis& hypothesis) const override { denoise(hypothesis); }

  [[nodiscard]] Hypothesis registered(const Hypothesis& first) const override {
    const auto [shifts, gains] =
        find_shifts_.get([&] { return ShiftFinder(references()); })(first.smooth);
    Hypothesis moved = first;
    moved.step = Step::registering;
    moved.poses.col(0) = shifts.transpose();
    moved.features = {{"distance", (shifts.array().abs() + 1).log()}, {"gain", gains}};
    moved.samples = shifted_rows(first.samples, shifts);
    moved.smooth = shifted_rows(first.smooth, shifts);
    return moved;
  }

  [[nodiscard]] std::vector<Correction> corrections(Step skipped) const override {
    std::vector<Correction> all{
        {0, std::bind_front(&FittedSignals::without_spikes, this),
         [this](const Row& signal) { return despiker_(signal).has_value(); }},
        {1, [=, this](const Hypothesis& first) { return corrected(first, skipped); }}};
    return {all.begin() + (skipped == Step::despiking ? 1 : 0), all.end()};
  }

  [[nodiscard]] Mat repaired_in_frame(const Mat& given, const Hypothesis& best, Mat /*corrected*/,
                                      const std::function<Mat()>& /*rebuilt*/) const override {
    const Row steps = best.poses.col(0).array().round();
    const Mat moved = shifted_rows(given, steps);
    const Mat gross =
        shifted_back(given, rows_without_errors(moved, fit()(moved), gross_error), steps);
    return (best.repaired.array() == given.array() || given.array().isNaN())
        .select(gross, best.repaired);
  }

private:
  [[nodiscard]] Mat references() const { return take_rows(kept_.get("samples"), rows_); }

  [[nodiscard]] const RobustFit& fit() const {
    return fit_.get(
        [&] { return RobustFit(references(), signal_errors(kept_.get("samples").cols())); });
  }

  [[nodiscard]] std::vector<Hypothesis> without_spikes(Hypothesis hypothesis) const {
    hypothesis.step = Step::despiking;
    for (auto signal : hypothesis.samples.rowwise()) {
      signal = despiker_(signal).value_or(signal);
    }
    hypothesis.repaired = interpolated_rows(hypothesis.samples);
    denoise(hypothesis);
    return {hypothesis};
  }

  void denoise(Hypothesis& hypothesis) const {
    const Index points = hypothesis.samples.cols();
    hypothesis.smooth = interpolated_rows(hypothesis.samples);
    const Row excess = (grains(hypothesis.smooth).array() + 1e-5F) / (1.3F * usual_grain_ + 1e-5F);
    hypothesis.noise = (excess.array().log() / 2).max(0.0F).min(1.0F);
    for (Index i = 0; i < hypothesis.noise.size(); ++i) {
      if (const float noise = hypothesis.noise[i]; noise > 0) {
        hypothesis.smooth.row(i) = smoothed(hypothesis.smooth.row(i), points,
                                            0.3F + noise * (1 + static_cast<float>(points) / 300));
      }
    }
  }

  /// Whole steps change no value, so the errors can be shifted back.
  static Mat shifted_back(const Mat& signals, const Mat& cleaned, const Row& steps) {
    const Mat errors = shifted_rows(shifted_rows(signals, steps) - cleaned, -steps);
    return (errors.array() == 0 && !signals.array().isNaN())
        .select(signals, shifted_rows(cleaned, -steps));
  }

  [[nodiscard]] std::vector<Hypothesis> corrected(const Hypothesis& first, Step skipped) const {
    Hypothesis common = skipped == Step::registering ? first : registered(first);
    std::vector<Hypothesis> hypotheses;
    if (skipped != Step::registering) {
      hypotheses.push_back(common);
    }
    const Row steps = common.poses.col(0).array().round();
    const Mat moved = shifted_rows(first.samples, steps);
    const Decomposition found = fit()(moved);
    Mat cleaned = moved;
    if (skipped != Step::mending) {
      const Mat repaired = rows_without_errors(moved, found, visible_error);
      common.repaired = shifted_back(first.samples, repaired, steps);
      // A signal with no visible error is only new, and mending would erase what tells its class.
      const Eigen::ArrayX<bool> is_faulty = (repaired.array() != moved.array()).rowwise().any();
      cleaned =
          is_faulty.replicate(1, moved.cols()).select(rows_without_errors(moved, found), moved);
    }
    common.features.merge(features_of(moved, found));
    for (const auto& [step, signals] : {std::pair(Step::mending, cleaned),
                                        {Step::levelling, cleaned - found.fit + found.clean}}) {
      if (step != skipped) {
        Hypothesis& hypothesis = hypotheses.emplace_back(common);
        hypothesis.step = step;
        hypothesis.samples = with_gaps_of(moved, signals);
        denoise(hypothesis);
      }
    }
    return hypotheses;
  }

  float usual_grain_;
  Despiker despiker_;
  State kept_;
  Indices rows_;
  Lazy<ShiftFinder> find_shifts_;
  Lazy<RobustFit> fit_;
};

} // namespace

Mat repaired_training_signals(Mat samples, const Classes& classes) {
  ErrorModel errors = signal_errors(samples.cols());
  errors.shortlist = 10;
  errors.sweeps = 3;
  const auto members = classes.members();
  const float width = find_peak_width(samples, {});
  constexpr float plain = 0.2F; // of a signal's range
  Row bearers = Row::Zero(classes.count);
  parallel_for(classes.count, [&](Index c) {
    // It takes three signals to tell which one is wrong.
    if (members[c].size() >= 3 && std::ssize(members[c]) <= most_references) {
      const Mat own = take_rows(samples, members[c]);
      const Decomposition found = RobustFit(own, errors)(own, std::not_equal_to());
      const Mat cleaned = rows_without_errors(own, found, 0.5F);
      const Eigen::ArrayXf ranges = own.rowwise().maxCoeff() - own.rowwise().minCoeff();
      const Eigen::ArrayXf tallest =
          (own - rows_without_errors(own, found)).cwiseAbs().rowwise().maxCoeff();
      bearers[c] = static_cast<float>((tallest > plain * ranges).count());
      for (Index k = 0; k < own.rows(); ++k) {
        if (cleaned.row(k) != own.row(k)) {
          Indices others = all_indices(own.rows());
          std::erase(others, k);
          samples.row(members[c][k]) =
              with_own_bands(own.row(k), cleaned.row(k), take_rows(own, others), width);
        }
      }
    }
  });
  // Damage befalls all classes alike. A pulse that may lie anywhere, in most samples of some, is
  // what tells them.
  return classes.differ_in(bearers) && (2 * bearers.array() > classes.sizes().array()).any()
             ? Mat()
             : samples;
}

float find_peak_width(const Mat& samples, const State& known) {
  const float widest = 1 + static_cast<float>(samples.cols()) / 100;
  if (known.has("peak_width")) {
    return std::clamp(known.get("peak_width", 1, 1)(0, 0), 1.0F, widest);
  }
  // A Gaussian peak's slope is longer than its curvature by about its deviation.
  const Mat some = take_rows(samples, Random(0).choose(all_indices(samples.rows()), 200));
  const Mat slopes = derivatives(smoothed(some, some.cols(), 2));
  const Mat ratios = slopes.rowwise().stableNorm().array() /
                     (derivatives(slopes).rowwise().stableNorm().array() + 1e-30F);
  return std::clamp(0.7F * quantile(ratios, 0.5F), 1.0F, widest);
}

std::shared_ptr<const FittedKind> fitted_signals(const State& kept, Index points) {
  const Mat& samples = kept.get("samples", State::some, points);
  const Indices some = Random(0).choose(all_indices(samples.rows()), most_references);
  // A query can only be shifted and repaired towards a class that has a reference.
  Indices rows = some;
  if (kept.has("classes")) {
    const Row classes = kept.get("classes", 1, samples.rows());
    const Row of_some = classes(some);
    std::set<float> known(of_some.begin(), of_some.end());
    std::ranges::copy_if(all_indices(samples.rows()), std::back_inserter(rows),
                         [&](Index i) { return known.insert(classes[i]).second; });
  }
  return std::make_shared<FittedSignals>(take_rows(samples, some), kept, std::move(rows));
}

} // namespace vicinal
