#include "kinds/signal/signal.hpp"

#include "kinds/signal/alignment.hpp"
#include "kinds/signal/curves.hpp"
#include "kinds/signal/faults.hpp"
#include "kinds/signal/views.hpp"

namespace vicinal {
namespace {

constexpr Index most_references = 1000;

class SignalKind : public Kind {
public:
  SignalKind(const Mat& samples, const State& state)
      : views_(signal_views(samples.cols())), state_(state), faults_(state, samples.cols()),
        aligner_(
            take_rows(samples, Random(0).choose(all_indices(samples.rows()), most_references))) {}

  [[nodiscard]] std::vector<View> views() const override { return views_; }

  [[nodiscard]] std::shared_ptr<const Kind> relearned(const MatRef& samples,
                                                      const Indices& rows) const override {
    Mat some = take_rows(samples, Random(0).choose(rows, most_references));
    for (auto sample : some.rowwise()) {
      sample = interpolated(faults_.without_faults(sample));
    }
    return signal_kind(some, state_);
  }

  void mend(Hypothesis& hypothesis) const override {
    for (auto sample : hypothesis.samples.rowwise()) {
      sample = faults_.without_faults(sample);
    }
    hypothesis.smooth = hypothesis.samples = aligner_.filled(hypothesis.samples);
    for (Index i = 0; i < hypothesis.samples.rows(); ++i) {
      hypothesis.noise[i] = faults_.noise(hypothesis.samples.row(i));
      if (hypothesis.noise[i] > 0) {
        hypothesis.smooth.row(i) = smoothed(
            hypothesis.samples.row(i), hypothesis.samples.cols(),
            0.3F + hypothesis.noise[i] * (1 + static_cast<float>(hypothesis.samples.cols()) / 300));
      }
    }
  }

  [[nodiscard]] std::vector<Correction> corrections() const override {
    return {{"registering", Step::registering, 1,
             [this](Hypothesis hypothesis) { return registered(std::move(hypothesis)); }},
            {"levelling", Step::levelling, 1, [this](Hypothesis hypothesis) {
               return baseline_corrected(registered(std::move(hypothesis)));
             }}};
  }

  [[nodiscard]] Mat patched(const Mat& given, const Hypothesis& hypothesis, Mat corrected,
                            const std::function<Mat()>& /*rebuilt*/) const override {
    const Mat mended = first_hypothesis(given).samples;
    for (Index i = 0; i < given.rows(); ++i) {
      if (hypothesis.samples.row(i) != mended.row(i)) { // the method's repair is in another frame
        corrected.row(i) = mended.row(i);
      }
    }
    return corrected;
  }

private:
  [[nodiscard]] Hypothesis registered(Hypothesis hypothesis) const {
    hypothesis.poses.col(0) = aligner_.shifts(hypothesis.smooth).transpose();
    for (Index i = 0; i < hypothesis.samples.rows(); ++i) {
      hypothesis.samples.row(i) = shifted(hypothesis.samples.row(i), hypothesis.poses(i, 0));
      hypothesis.smooth.row(i) = shifted(hypothesis.smooth.row(i), hypothesis.poses(i, 0));
    }

    return hypothesis;
  }

  [[nodiscard]] Hypothesis baseline_corrected(Hypothesis hypothesis) const {
    const Mat change = aligner_.baseline_corrected(hypothesis.smooth) - hypothesis.smooth;
    hypothesis.samples += change;
    hypothesis.smooth += change;

    return hypothesis;
  }

  std::vector<View> views_;
  State state_;
  FaultFinder faults_;
  Aligner aligner_;
};

} // namespace

State learn_signals(Mat& samples, const Classes& classes) {
  State state = FaultFinder::learn(samples, classes);
  const FaultFinder faults(state, samples.cols());
  for (auto sample : samples.rowwise()) {
    sample = interpolated(faults.without_faults(sample));
  }
  return state;
}

std::shared_ptr<const Kind> signal_kind(const Mat& samples, const State& state) {
  return std::make_shared<SignalKind>(samples, state);
}

} // namespace vicinal
