#include "base/fail.hpp"
#include "methods/methods.hpp"
#include "numeric/blas.hpp"
#include "solvers/autoencoder/lcae.hpp"
#include "solvers/autoencoder/network.hpp"
#include "solvers/autoencoder/svm.hpp"

namespace vicinal {
namespace {

class EncoderPredictor : public Predictor {
public:
  EncoderPredictor(const AeOptions& /*options*/, const DataStats& stats, const State& state)
      : weights_(state.get("components", State::any, stats.features)),
        biases_(state.get("biases", 1, weights_.rows())) {
    if (stats.classes > 0) {
      svm_ = {state.get("svm_weights", stats.classes, weights_.rows()),
              state.get("svm_biases", 1, stats.classes),
              {}};
    }
  }

  [[nodiscard]] Mat scores(const MatRef& samples) const override {
    return times_t(transform(samples), svm_.weights).rowwise() + svm_.biases;
  }
  [[nodiscard]] Mat transform(const MatRef& samples) const override {
    return sigmoid_layer(samples, weights_, biases_);
  }

private:
  const Mat& weights_;
  const Mat& biases_;
  LinearSvm svm_;
};

void resolve_ae(AeOptions& options, const DataStats& stats) {

  // L-BFGS holds some 20 copies of the weights, so very wide data gets fewer units.
  const Index affordable = std::clamp<Index>(750'000 / stats.features, 8, 200);
  resolve(options.n_components, static_cast<int>(std::min(4 * stats.features, affordable)));
}

void resolve_lcae(LcaeOptions& options, const DataStats& stats) {
  resolve_ae(options, stats);
  resolve(options.dictionary, stats.classes > 0 ? "classmates" : "samples");
  if (chosen<Targets>(options.dictionary) == Targets::classmates && stats.classes == 0) {
    fail("dictionary=classmates needs labels, and the data has none; set dictionary=samples");
  }
  limit(options.n_neighbors, stats.samples - 1, "the number of other samples");
}

/// Each candidate but the SVM's costs a network for each fold, so there are few.
Search search_autoencoder(const AeOptions& /*options*/, const DataStats& stats) {
  return {power_stage(stats), {grid({{"cost", {3.0, 300.0}}})}};
}

State learn_lcae(const LcaeOptions& options, Training& training) {
  State state = training.cache.step("network", [&] {
    Encoder encoder = train_encoder(options, training.samples, training.classes);
    State network;
    network.put("components", std::move(encoder.weights));
    network.put("biases", std::move(encoder.biases));
    return network;
  });
  if (training.classes.count > 0) {
    const Mat hidden =
        sigmoid_layer(training.samples, state.get("components"), state.get("biases"));
    const float variance = total_variance(hidden);
    const LinearSvm svm =
        fit_svm(hidden, training.classes, *options.cost / std::max(variance, 1e-6F));
    training.record("SVM", svm.convergence);
    state.put("svm_weights", svm.weights);
    state.put("svm_biases", Mat(svm.biases));
  }
  return state;
}

State learn_ae(const AeOptions& options, Training& training) {
  LcaeOptions general;
  static_cast<AeOptions&>(general) = options;
  general.n_neighbors = 0;
  return learn_lcae(general, training);
}

} // namespace

std::vector<Method> autoencoder_methods() {
  return {make_method<LcaeOptions>({"locality-constrained auto-encoder",
                                    false,
                                    resolve_lcae,
                                    {},
                                    search_autoencoder,
                                    learn_lcae,
                                    predictor_of<EncoderPredictor>}),
          make_method<AeOptions>({"plain auto-encoder",
                                  false,
                                  resolve_ae,
                                  {},
                                  search_autoencoder,
                                  learn_ae,
                                  predictor_of<EncoderPredictor>})};
}

} // namespace vicinal
