#include "solvers/autoencoder/svm.hpp"

#include "methods/methods.hpp"
#include "numeric/subspace.hpp"
#include "vicinal/baselines.hpp"

namespace vicinal {
namespace {

class SvmPredictor : public Predictor {
public:
  SvmPredictor(const SvmOptions& /*options*/, const DataStats& stats, const State& state)
      : weights_(state.get("svm_weights", stats.classes, stats.features)),
        biases_(state.get("svm_biases", 1, stats.classes)) {}

  [[nodiscard]] Mat scores(const MatRef& samples) const override {
    return times_t(samples, weights_).rowwise() + biases_;
  }
  [[nodiscard]] Mat transform(const MatRef& samples) const override { return scores(samples); }

private:
  const Mat& weights_;
  Row biases_;
};

State learn_svm(const SvmOptions& options, Training& training) {
  const Mat& samples = training.samples;
  // The weights lie in the span of the samples, which is far smaller than a picture.
  const Mat& axes = training.cache.step(
      "span", [&] { return Mat(principal_axes(samples.cast<double>()).vectors.cast<float>()); });
  const LinearSvm svm = fit_svm(times_t(samples, axes), training.classes,
                                *options.cost / std::max(total_variance(samples), 1e-6F));
  training.record("SVM", svm.convergence);
  State state;
  state.put("svm_weights", times(svm.weights, axes));
  state.put("svm_biases", Mat(svm.biases));
  return state;
}

} // namespace

Method svm_method() {
  return make_method<SvmOptions>({.summary = "linear support vector machine",
                                  .stages = {{grid({{"cost", {1.0, 1000.0}}})}},
                                  .learn = learn_svm,
                                  .make_predictor = predictor_of<SvmPredictor>});
}

} // namespace vicinal
