#pragma once

#include "vicinal/option.hpp"

// The classifiers that LC-LRD is compared with.
namespace vicinal {

/// A vote among the nearest training samples.
struct KnnOptions : CommonOptions {
  static constexpr const char* method = "knn";

  Option<int> n_neighbors{"n_neighbors", 1, between(1, 2000), "samples that vote"};

  Fields fields() { return join(CommonOptions::fields(), {&n_neighbors}); }
};

/// Locality-constrained linear coding (Wang et al. 2010), with the ridge classifier.
struct LlcOptions : CommonOptions {
  static constexpr const char* method = "llc";

  Option<int> atoms_per_class{"atoms_per_class", automatic, at_least(1),
                              "k-means centres for each class; auto is an atom per sample"};
  Option<int> n_neighbors{"n_neighbors", 10, between(1, 2000), "atoms that code each sample"};
  Option<float> sigma{"sigma", 1.0, at_least(0.01), "bandwidth of locality; large turns it off"};
  Option<float> locality{"locality", 0.03, at_least(1e-5), "weight of the locality term"};
  Option<float> ridge{"ridge", 0.1, at_least(1e-6), "regularisation of the classifier"};

  Fields fields() {
    return join(CommonOptions::fields(),
                {&atoms_per_class, &n_neighbors, &sigma, &locality, &ridge});
  }
};

} // namespace vicinal
