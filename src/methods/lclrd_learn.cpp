#include "base/parallel.hpp"
#include "methods/atoms.hpp"
#include "methods/lclrd.hpp"
#include "methods/lclrd_coder.hpp"
#include "solvers/coding/repair.hpp"
#include "solvers/coding/shortlist.hpp"
#include "solvers/dictionary/dictionary.hpp"
#include "solvers/dictionary/ridge_classifier.hpp"
#include "solvers/projection/discriminant.hpp"

namespace vicinal {
namespace {

Mat metric_axes(const LclrdOptions& options, const Mat& atoms, const Classes& classes) {
  if (chosen<MetricSpace>(options.metric) == MetricSpace::slsda) {
    return slsda_axes(atoms, classes, *options.shrinkage, Random(*options.seed));
  }
  return chosen<MetricSpace>(options.metric) == MetricSpace::euclidean
             ? Mat(0, atoms.cols())
             : discriminant_axes(atoms, classes, *options.shrinkage);
}

Mat metric_axes(const LclrdOptions& options, const Mat& atoms, Classes classes,
                const Training& training) {
  if (training.augmented.rows() == 0) {
    return metric_axes(options, atoms, classes);
  }
  classes.groups.clear();
  classes.of.insert(classes.of.end(), training.augmented_classes.of.begin(),
                    training.augmented_classes.of.end());
  return metric_axes(options, vstack(atoms, training.augmented), classes);
}

Codes code_training_samples(const LclrdOptions& options, const Mat& samples, const Mat& atoms,
                            const Mat& axes, Training& training) {
  constexpr Index batch = 256;
  const LclrdCoder coder(options, atoms, axes);
  std::vector<Codes> parts((samples.rows() + batch - 1) / batch);
  std::vector<Convergence> outcomes(parts.size());
  parallel_for(std::ssize(parts), [&](Index part) {
    auto [codes, outcome] = coder.code(
        samples.middleRows(part * batch, std::min(batch, samples.rows() - part * batch)));
    parts[part] = codes;
    outcomes[part] = outcome;
  });
  for (const Convergence& outcome : outcomes) {
    training.record("coding", outcome);
  }
  return vstack(parts);
}

/// Codes for the discriminative term. An atom per sample would explain each sample alone, so there
/// a sample may not use its own.
Codes competing_codes(const LclrdOptions& options, const Mat& samples, const Dictionary& dictionary,
                      Training& training) {
  const Mat axes = metric_axes(options, dictionary.atoms, dictionary.classes);
  if (dictionary.atoms.rows() < samples.rows()) {
    return code_training_samples(options, samples, dictionary.atoms, axes, training);
  }
  Indices sample_of_atom;
  for (const Indices& members : training.classes.members()) {
    sample_of_atom.insert(sample_of_atom.end(), members.begin(), members.end());
  }
  const auto not_its_own = [&](Index sample, Index atom) { return sample_of_atom[atom] != sample; };
  return LclrdCoder(options, dictionary.atoms, axes).code(samples, {}, not_its_own).codes;
}

Mat local_codes(const Mat& samples, const Mat& atoms) {
  return shortlist_codes(samples, atoms, NeighbourSearch(atoms).nearest(samples, 5), {0.1F, 2});
}

Dictionary learn_dictionary(const LclrdOptions& options, const Mat& samples, Training& training) {
  Dictionary dictionary =
      cluster_classes(samples, training.classes, *options.atoms_per_class, *options.seed);
  for (int round = 0; round < *options.rounds; ++round) {
    report_progress("learning the dictionary", round, *options.rounds);
    const Codes codes =
        *options.gamma > 0 ? competing_codes(options, samples, dictionary, training) : Codes();
    training.record("dictionary", update_dictionary(dictionary, samples, training.classes, codes,
                                                    {*options.alpha, *options.gamma,
                                                     *options.max_iter, local_codes}));
    if (has_unit_rows(options)) {
      normalise_rows(dictionary.atoms);
    }
  }
  return dictionary;
}

Mat repaired_together(const LclrdOptions& options, const Mat& samples) {
  Mat repaired = repair_together(samples, *options.repair_threshold, Random(*options.seed));
  if (has_unit_rows(options)) {
    normalise_rows(repaired);
  }
  return repaired;
}

State basis_state(const Mat& samples, const LclrdOptions& options, bool repairable) {
  const bool never_repaired =
      !repairable && chosen<RepairScope>(options.repair_scope) == RepairScope::none;
  PooledBasis basis = never_repaired ? PooledBasis{samples.topRows(0), samples.topRows(0)}
                                     : learn_basis(samples, Random(*options.seed));
  State state;
  state.put("repair_axes", std::move(basis.axes));
  state.put("repair_deviations", std::move(basis.deviations));
  return state;
}

/// Atoms for new samples, by the low-rank step alone: the old samples' codes are gone.
Dictionary new_atoms(LclrdOptions options, const Mat& old_atoms, Training& training, bool compact) {
  options.gamma = 0;
  if (!compact) {
    options.atoms_per_class = static_cast<int>(training.classes.largest());
  }
  const Mat& given = training.samples;
  return learn_dictionary(
      options,
      chosen<RepairScope>(options.repair_scope) == RepairScope::all
          ? Mat(repaired_together(options, vstack(old_atoms, given)).bottomRows(given.rows()))
          : given,
      training);
}

} // namespace

State learn_lclrd(const LclrdOptions& options, Training& training) {
  Cache& cache = training.cache;
  const Mat& samples =
      chosen<RepairScope>(options.repair_scope) == RepairScope::all
          ? cache.step("repaired", [&] { return repaired_together(options, training.samples); })
          : training.samples;
  State state =
      cache.step("basis", [&] { return basis_state(samples, options, training.repairable); });
  state.add(cache.step("atoms",
                       [&] { return atom_state(learn_dictionary(options, samples, training)); }));
  const Mat& atoms = state.get("atoms");
  const Classes owners = state.classes("atom_classes", atoms.rows(), training.classes.count);
  state.put("metric_axes",
            cache.step("metric", [&] { return metric_axes(options, atoms, owners, training); }));

  // With an atom per sample the training codes are the identity, and equation 7 only sums each
  // class's coefficients.
  if (*options.atoms_per_class < training.classes.largest()) {
    const Codes codes =
        code_training_samples(options, samples, atoms, state.get("metric_axes"), training);
    RidgeClassifier classifier =
        fit_ridge_classifier(codes, training.classes, *options.ridge, *options.max_iter);
    training.record("classifier", classifier.convergence);
    state.put("classifier", std::move(classifier.weights));
  }
  return state;
}

State enroll_lclrd(LclrdOptions& options, const State& earlier, Training& training,
                   const Indices& renumbering) {
  const Mat& old_atoms = earlier.get("atoms");
  const auto old_members =
      earlier.classes("atom_classes", old_atoms.rows(), std::ssize(renumbering)).members();
  const bool compact = earlier.has("classifier");

  std::vector<Mat> atoms(training.classes.count, Mat(0, old_atoms.cols()));
  for (Index c = 0; c < std::ssize(renumbering); ++c) {
    if (renumbering[c] >= 0) {
      atoms[renumbering[c]] = take_rows(old_atoms, old_members[c]);
    }
  }
  if (training.samples.rows() > 0) {
    const Dictionary added = new_atoms(options, old_atoms, training, compact);
    for (Index c = 0; const Indices& members : added.classes.members()) {
      atoms[c] = vstack(atoms[c], take_rows(added.atoms, members));
      ++c;
    }
  }

  Dictionary joined = join_classes(atoms);
  State state = earlier.without({"atoms", "atom_classes", "metric_axes", "classifier"});
  if (compact) { // equation 7 needs the old samples, so each class sums its coefficients instead
    state.put("classifier", Mat(joined.classes.indicator()));
  } else { // a compact dictionary varies too little to show what deviations are usual
    state = state.without({"repair_axes", "repair_deviations"});
    state.add(basis_state(joined.atoms, options, training.repairable));
    options.atoms_per_class = static_cast<int>(joined.classes.largest());
  }
  state.put("metric_axes", metric_axes(options, joined.atoms, joined.classes, training));
  state.add(atom_state(std::move(joined)));
  return state;
}

} // namespace vicinal
