// The rivals that learn a dictionary.
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "methods/methods.hpp"
#include "methods/residual.hpp"
#include "numeric/blas.hpp"
#include "solvers/dictionary/dpl.hpp"
#include "solvers/dictionary/fddl.hpp"
#include "vicinal/baselines.hpp"

namespace vicinal {
namespace {

/// The paper's choice: an atom per sample, and 30 for large classes.
void resolve_learner(LearnerOptions& options, const DataStats& stats) {
  resolve(options.atoms_per_class,
          static_cast<int>(stats.largest_class <= 64 ? stats.largest_class : 30));
  const auto atoms = static_cast<double>(resolve_atoms(options.atoms_per_class, stats));
  require_memory(16 * atoms * (atoms + static_cast<double>(stats.samples)), "the dictionary",
                 "lower atoms_per_class");
}

void resolve_dpl(DplOptions& options, const DataStats& stats) {
  if (stats.is_table()) { // a class that spans the whole space would fit any sample
    resolve(options.atoms_per_class,
            static_cast<int>(std::min(stats.largest_class, (stats.features + 1) / 2)));
  }
  resolve_learner(options, stats);
}

Dictionary first_atoms(const LearnerOptions& options, const Mat& samples, const Classes& classes) {
  Dictionary dictionary =
      cluster_classes(samples, classes, *options.atoms_per_class, *options.seed);
  normalise_rows(dictionary.atoms);
  return dictionary;
}

State learn_dpl(const DplOptions& options, Training& training) {
  const Mat samples = on_sphere(training.samples, options);
  Dictionary dictionary = first_atoms(options, samples, training.classes);
  Mat analysis =
      learn_pairs(dictionary, samples, training.classes,
                  {*options.tau, *options.discrimination, *options.ridge}, *options.rounds);
  State state = atom_state(std::move(dictionary));
  state.put("analysis", std::move(analysis));
  return state;
}

/// LC-LRD's convex step, with each class's own codes from the lasso.
void low_rank_step(const auto& options, Dictionary& dictionary, const Mat& samples,
                   const Mat& codes, Training& training) {
  const auto own_codes = [&](const Mat& own, const Mat& atoms) {
    return LassoCoder::of_atoms(atoms, 0.05F, {*options.max_iter}).code(times_t(own, atoms)).codes;
  };
  const DictionaryStep step{*options.alpha, codes.size() > 0 ? *options.gamma : 0,
                            *options.max_iter, own_codes};
  training.record("dictionary", update_dictionary(dictionary, samples, training.classes,
                                                  codes.sparseView(), step));
  normalise_rows(dictionary.atoms);
}

State learn_dlrd(const DlrdOptions& options, Training& training) {
  const Mat samples = on_sphere(training.samples, options);
  Dictionary dictionary = first_atoms(options, samples, training.classes);
  low_rank_step(options, dictionary, samples, {},
                training); // or each sample would be coded by its own copy
  for (int round = 0; round < *options.rounds; ++round) {
    report_progress("learning the dictionary", round, *options.rounds);
    const auto [codes, outcome] =
        RobustCoder(dictionary.atoms, *options.beta, {*options.max_iter}).sparse_codes(samples);
    training.record("coding", outcome);
    low_rank_step(options, dictionary, samples, codes, training);
  }
  return atom_state(std::move(dictionary));
}

/// FDDL and D²L²R² differ only in the dictionary step.
template <class Options> State learn_fisher(const Options& options, Training& training) {
  const Mat samples = on_sphere(training.samples, options);
  Dictionary dictionary = first_atoms(options, samples, training.classes);
  DenseCodes coded;
  for (int round = 0; round < *options.rounds; ++round) {
    report_progress("learning the dictionary", round, *options.rounds);
    coded = fisher_codes(dictionary, samples, training.classes, coded.codes,
                         {*options.sparsity, *options.fisher}, {*options.max_iter});
    training.record("coding", coded.convergence);
    if constexpr (std::is_same_v<Options, D2l2r2Options>) {
      low_rank_step(options, dictionary, samples, coded.codes, training);
    } else {
      fisher_atoms(dictionary, samples, training.classes, coded.codes);
    }
  }
  State state = atom_state(std::move(dictionary));
  state.put("mean_codes", training.classes.means(coded.codes));
  return state;
}

template <class Options>
Method learner(const char* summary, State (*learn)(const Options&, Training&), Search own,
               ResidualPredictor::Rule (*rule)(const Options&)) {
  Recipe<Options> recipe{
      .summary = summary,
      .resolve_defaults = resolve_learner,
      .stages = std::move(own),
      .learn =
          [learn](const Options& options, Training& training) {
            return training.cache.step("dictionary", [&] { return learn(options, training); });
          },
      .make_predictor = predictor_by(rule),
  };
  if constexpr (std::is_same_v<Options, DplOptions>) {
    recipe.resolve_defaults = resolve_dpl;
  }
  return make_method(recipe);
}

} // namespace

std::vector<Method> dictionary_learners() {
  using Rule = ResidualPredictor::Rule;
  const Stage alpha{grid({{"alpha", {0.1, 1.0}}})};
  const Stage beta{grid({{"beta", {2.0, 40.0}}})};
  const Stage mean_weight{grid({{"mean_weight", {0.0, 0.5}}})};
  return {
      learner<DplOptions>(
          "projective dictionary pair learning", learn_dpl,
          {{grid({{"discrimination", {5e-4, 0.02}}})}, {grid({{"ridge", {1e-5, 1e-3, 1e-2}}})}},
          [](const DplOptions&) { return Rule{}; }),
      learner<FddlOptions>(
          "Fisher discrimination dictionary learning", learn_fisher,
          {{grid({{"query_sparsity", {5e-4, 0.02}}})}, mean_weight, {grid({{"sparsity", {0.05}}})}},
          [](const FddlOptions& o) {
            return Rule{.sparsity = *o.query_sparsity,
                        .max_sweeps = *o.max_iter,
                        .mean_weight = *o.mean_weight};
          }),
      learner<DlrdOptions>(
          "discriminative low-rank dictionary learning", learn_dlrd, {alpha, beta},
          [](const DlrdOptions& o) { return Rule{.beta = *o.beta, .max_sweeps = *o.max_iter}; }),
      learner<D2l2r2Options>(
          "Fisher discrimination with low-rank sub-dictionaries", learn_fisher,
          {alpha, beta, mean_weight},
          [](const D2l2r2Options& o) {
            return Rule{.beta = *o.beta, .max_sweeps = *o.max_iter, .mean_weight = *o.mean_weight};
          }),
  };
}

} // namespace vicinal
