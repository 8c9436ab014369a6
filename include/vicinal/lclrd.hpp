#pragma once

#include "vicinal/option.hpp"

namespace vicinal {

/// Locality-constrained low-rank dictionary learning (Wang and Fu).
struct LclrdOptions : CommonOptions {
  static constexpr const char* method = "lclrd";

  Option<bool> vote{
      "vote",
      automatic,
      {},
      "let kernel ridge models vote beside it; auto is yes, unless shape=flat is given"};

  Option<std::string> repair_scope{
      "repair_scope", automatic, one_of({"queries", "all", "none"}),
      "whose gross errors to repair: all includes the training samples"};
  Option<float> repair_threshold{"repair_threshold", 3.5, at_least(0.5),
                                 "a value is an error past this many usual deviations"};

  Option<int> atoms_per_class{"atoms_per_class", automatic, at_least(1),
                              "size of each sub-dictionary; auto is an atom per sample"};
  Option<float> alpha{"alpha", automatic, at_least(0),
                      "weight of the sub-dictionaries' nuclear norm"};
  Option<float> gamma{"gamma", automatic, at_least(0), "weight of the discriminative term"};
  Option<int> rounds{"rounds", automatic, between(0, 100),
                     "alternations of coding and dictionary update"};

  Option<std::string> metric{"metric", automatic, one_of({"lda", "slsda", "mixed", "euclidean"}),
                             "where locality is measured; mixed joins lda and euclidean"};
  Option<float> shrinkage{"shrinkage", automatic, at_least(1e-3), "regularisation of the metric"};

  Option<std::string> coder{"coder", "shortlist", one_of({"shortlist", "all", "printed"}),
                            "code over the nearest atoms, all atoms, or by Algorithm 2.4"};
  Option<int> n_neighbors{"n_neighbors", automatic, between(1, 2000), "atoms on the shortlist"};
  Option<float> sigma{"sigma", automatic, at_least(0.01),
                      "bandwidth of locality; large turns it off"};
  Option<float> locality{"locality", automatic, at_least(1e-5),
                         "weight of the locality term on the shortlist (the paper's lambda)"};
  Option<float> beta{"beta", 4.0, at_least(1e-3),
                     "weight of the l1 error, for the coders all and printed"};
  Option<float> ridge{"ridge", 0.1, at_least(1e-6), "regularisation of the classifier"};
  Option<int> max_iter{"max_iter", 500, at_least(1), "most sweeps of any one solver"};

  Fields fields() {
    return join(CommonOptions::fields(),
                {&vote, &repair_scope, &repair_threshold, &atoms_per_class, &alpha, &gamma, &rounds,
                 &metric, &shrinkage, &coder, &n_neighbors, &sigma, &locality, &beta, &ridge,
                 &max_iter});
  }
};

} // namespace vicinal
