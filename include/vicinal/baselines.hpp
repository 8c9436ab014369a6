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

/// A linear support vector machine with the squared hinge loss, one class against the rest.
struct SvmOptions : CommonOptions {
  static constexpr const char* method = "svm";

  Option<float> cost{"cost", 30.0, at_least(1e-6),
                     "C, for samples scaled to a total variance of 1"};

  Fields fields() { return join(CommonOptions::fields(), {&cost}); }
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

/// Linear regression classification (Naseem, Togneri and Bennamoun 2010).
struct LrcOptions : CommonOptions {
  static constexpr const char* method = "lrc";

  Option<int> atoms_per_class{"atoms_per_class", automatic, at_least(1),
                              "dimensions of each class; auto is all, up to half the features"};

  Fields fields() { return join(CommonOptions::fields(), {&atoms_per_class}); }
};

/// Collaborative representation classification (Zhang, Yang and Feng 2011).
struct CrcOptions : CommonOptions {
  static constexpr const char* method = "crc";

  Option<float> ridge{"ridge", 0.01, at_least(1e-6), "regularisation of the codes"};

  Fields fields() { return join(CommonOptions::fields(), {&ridge}); }
};

/// Sparse representation classification (Wright et al. 2009).
struct SrcOptions : CommonOptions {
  static constexpr const char* method = "src";

  Option<float> sparsity{"sparsity", 0.001, at_least(0),
                         "weight of the codes' l1 norm, without the error term"};
  Option<bool> error_term{
      "error_term", false, {}, "explain the residual as sparse errors, and not as noise"};
  Option<float> beta{"beta", 10.0, at_least(1e-3), "weight of the l1 error"};
  Option<int> max_iter{"max_iter", 1000, at_least(1), "most sweeps for any one sample"};

  Fields fields() {
    return join(CommonOptions::fields(), {&sparsity, &error_term, &beta, &max_iter});
  }
};

struct LearnerOptions : CommonOptions {
  Option<int> atoms_per_class{
      "atoms_per_class", automatic, at_least(1),
      "size of each sub-dictionary; auto is an atom per sample, or 30 past 64"};

  Fields fields() { return join(CommonOptions::fields(), {&atoms_per_class}); }
};

/// Projective dictionary pair learning (Gu et al. 2014).
struct DplOptions : LearnerOptions {
  static constexpr const char* method = "dpl";

  Option<float> tau{"tau", 0.05, at_least(1e-5), "ties the codes to the analysis dictionary"};
  Option<float> discrimination{"discrimination", 3e-3, at_least(1e-6),
                               "penalty on other classes' codes (the paper's lambda)"};
  Option<float> ridge{"ridge", 1e-4, at_least(1e-8), "regularisation of the analysis dictionary"};
  Option<int> rounds{"rounds", 10, between(1, 1000), "alternations of the three updates"};

  Fields fields() {
    return join(LearnerOptions::fields(), {&tau, &discrimination, &ridge, &rounds});
  }
};

struct FisherOptions : LearnerOptions {
  Option<float> sparsity{"sparsity", 0.005, at_least(0), "weight of the training codes' l1 norm"};
  Option<float> fisher{"fisher", 0.01, at_least(0), "weight of the codes' Fisher criterion"};
  Option<float> mean_weight{"mean_weight", 0.1, at_least(0),
                            "weight of the distance to a class's mean code, in prediction"};
  Option<int> max_iter{"max_iter", 1000, at_least(1), "most sweeps of any one solver"};

  Fields fields() {
    return join(LearnerOptions::fields(), {&sparsity, &fisher, &mean_weight, &max_iter});
  }
};

/// Fisher discrimination dictionary learning (Yang et al. 2011).
struct FddlOptions : FisherOptions {
  static constexpr const char* method = "fddl";

  Option<float> query_sparsity{"query_sparsity", 0.002, at_least(0), "weight of a query's l1 norm"};
  Option<int> rounds{"rounds", 5, between(1, 1000), "alternations of coding and dictionary update"};

  Fields fields() { return join(FisherOptions::fields(), {&query_sparsity, &rounds}); }
};

/// FDDL with low-rank sub-dictionaries (Li, Li and Fu 2014), as we reconstruct it.
struct D2l2r2Options : FisherOptions {
  static constexpr const char* method = "d2l2r2";

  Option<float> alpha{"alpha", 0.4, at_least(0), "weight of the sub-dictionaries' nuclear norm"};
  Option<float> gamma{"gamma", 0.03, at_least(0), "weight of the discriminative term"};
  Option<float> beta{"beta", 10.0, at_least(1e-3), "weight of a query's l1 error"};
  Option<int> rounds{"rounds", 2, between(1, 1000), "alternations of coding and dictionary update"};

  Fields fields() { return join(FisherOptions::fields(), {&alpha, &gamma, &beta, &rounds}); }
};

/// Discriminative low-rank dictionary learning (Ma et al. 2012), as we reconstruct it.
struct DlrdOptions : LearnerOptions {
  static constexpr const char* method = "dlrd";

  Option<float> alpha{"alpha", 0.4, at_least(0), "weight of the sub-dictionaries' nuclear norm"};
  Option<float> gamma{"gamma", 0.03, at_least(0), "weight of the discriminative term"};
  Option<float> beta{"beta", 10.0, at_least(1e-3), "weight of the codes' l1 error"};
  Option<int> rounds{"rounds", 1, between(1, 1000), "alternations of coding and dictionary update"};
  Option<int> max_iter{"max_iter", 1000, at_least(1), "most sweeps of any one solver"};

  Fields fields() {
    return join(LearnerOptions::fields(), {&alpha, &gamma, &beta, &rounds, &max_iter});
  }
};

/// Low-rank representation (Liu, Lin and Yu 2010). Labels are optional.
struct LrrOptions : CommonOptions {
  static constexpr const char* method = "lrr";

  Option<float> beta{"beta", automatic, between(1e-3, 1000),
                     "weight of the error (the paper's lambda); auto is 3, more for under 100 "
                     "samples, or 0.6 without labels"};
  Option<int> rank{"rank", 300, at_least(1), "most principal axes to use; the rest is error"};
  Option<int> max_iter{"max_iter", 200, at_least(1), "most sweeps of the solver"};

  Fields fields() { return join(CommonOptions::fields(), {&beta, &rank, &max_iter}); }
};

/// Local coordinate coding (Yu, Zhang and Gong 2009).
struct LccOptions : CommonOptions {
  static constexpr const char* method = "lcc";

  Option<int> atoms_per_class{"atoms_per_class", automatic, at_least(1),
                              "k-means centres for each class; auto is an atom per sample"};
  Option<float> sparsity{"sparsity", 0.02, at_least(0),
                         "weight of the l1 norm, in which an atom counts by its squared distance"};
  Option<int> max_iter{"max_iter", 1000, at_least(1), "most sweeps for any one sample"};

  Fields fields() {
    return join(CommonOptions::fields(), {&atoms_per_class, &sparsity, &max_iter});
  }
};

struct PursuitOptions : CommonOptions {
  Option<int> atoms_per_class{
      "atoms_per_class", automatic, at_least(1),
      "atoms that start from each class; auto is half its samples, from 10 to 30"};
  Option<int> n_nonzero_coefs{"n_nonzero_coefs", automatic, between(1, 2000),
                              "most atoms in one code; auto is up to 30"};
  Option<int> rounds{
      "rounds", automatic, between(0, 10000),
      "alternations of coding and dictionary update; auto is 5, or 80 without labels"};
  Option<float> ridge{"ridge", 0.03, at_least(1e-6), "regularisation of the classifier"};

  Fields fields() {
    return join(CommonOptions::fields(), {&atoms_per_class, &n_nonzero_coefs, &rounds, &ridge});
  }
};

/// K-SVD (Aharon, Elad and Bruckstein 2006). With labels, a ridge classifier reads its codes.
struct KsvdOptions : PursuitOptions {
  static constexpr const char* method = "ksvd";

  Option<int> n_components{"n_components", automatic, at_least(1),
                           "atoms in all; auto follows atoms_per_class, or is twice the features"};

  Fields fields() { return join(PursuitOptions::fields(), {&n_components}); }
};

/// Discriminative K-SVD (Zhang and Li 2010).
struct DksvdOptions : KsvdOptions {
  static constexpr const char* method = "dksvd";

  Option<float> beta{"beta", 0.5, at_least(1e-6), "weight of the classifier's error"};

  Fields fields() { return join(KsvdOptions::fields(), {&beta}); }
};

/// Label consistent K-SVD (Jiang, Lin and Davis 2011), in its second form.
struct LcksvdOptions : PursuitOptions {
  static constexpr const char* method = "lcksvd";

  Option<float> alpha{"alpha", 0.5, at_least(0),
                      "weight of the codes' consistency with the labels"};
  Option<float> beta{"beta", 0.5, at_least(1e-6), "weight of the classifier's error"};

  Fields fields() { return join(PursuitOptions::fields(), {&alpha, &beta}); }
};

} // namespace vicinal
