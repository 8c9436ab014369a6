#pragma once

#include "vicinal/option.hpp"

// Sigmoid auto-encoders. Each predicts by a linear SVM on its hidden units.
namespace vicinal {

struct AeOptions : CommonOptions {
  static constexpr const char* method = "ae";

  Option<int> n_components{
      "n_components", automatic, between(1, 100'000),
      "hidden units; auto is 200, or fewer for very few or very many features"};
  Option<int> max_iter{"max_iter", 210, at_least(1),
                       "L-BFGS iterations of the network, over all rounds"};
  Option<float> weight_decay{"weight_decay", 1e-4, at_least(0), "penalty on the network's weights"};
  Option<float> cost{"cost", 30.0, at_least(1e-6),
                     "the SVM's C, for hidden units scaled to a total variance of 1"};

  Fields fields() {
    return join(CommonOptions::fields(), {&n_components, &max_iter, &weight_decay, &cost});
  }
};

/// The locality-constrained auto-encoder (Wang and Fu).
struct LcaeOptions : AeOptions {
  static constexpr const char* method = "lcae";

  Option<int> n_neighbors{"n_neighbors", 5, between(0, 1000),
                          "atoms that rebuild each target; 0 is the plain auto-encoder"};
  Option<std::string> dictionary{
      "dictionary", automatic, one_of({"classmates", "samples", "pca"}),
      "the atoms: other samples of the class, any other samples, or principal axes"};
  Option<float> locality{"locality", 0.01, at_least(1e-5), "weight of the locality term"};
  Option<int> rounds{"rounds", 3, between(1, 100), "times that the targets are built"};

  Fields fields() {
    return join(AeOptions::fields(), {&n_neighbors, &dictionary, &locality, &rounds});
  }
};

} // namespace vicinal
