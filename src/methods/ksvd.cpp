// K-SVD, and its two forms that learn a classifier with the atoms.
#include "solvers/dictionary/ksvd.hpp"

#include "base/memory.hpp"
#include "methods/methods.hpp"
#include "methods/residual.hpp"
#include "numeric/blas.hpp"
#include "numeric/random.hpp"
#include "solvers/coding/pursuit.hpp"
#include "vicinal/baselines.hpp"

namespace vicinal {
namespace {

/// Only a classifier needs the sphere. Without labels, samples are their codes times the atoms.
Mat coded_points(const MatRef& samples, const CommonOptions& options, Index classes) {
  return classes > 0 ? on_sphere(samples, options) : Mat(samples);
}

class PursuitPredictor : public Predictor {
public:
  PursuitPredictor(const PursuitOptions& options, const DataStats& stats, const State& state)
      : options_(options), classes_(stats.classes),
        atoms_(state.get("atoms", State::some,
                         coded_points(Mat(0, stats.features), options, classes_).cols())),
        classifier_(classes_ > 0 ? state.get("classifier", atoms_.rows(), classes_) : Mat()),
        pursuit_(atoms_, *options.n_nonzero_coefs) {}

  [[nodiscard]] Mat scores(const MatRef& samples) const override {
    return code(samples) * classifier_;
  }
  [[nodiscard]] Mat transform(const MatRef& samples) const override { return code(samples); }

private:
  [[nodiscard]] Codes code(const MatRef& samples) const {
    return pursuit_.code(coded_points(samples, options_, classes_));
  }

  CommonOptions options_;
  Index classes_;
  const Mat& atoms_;
  Mat classifier_;
  Pursuit pursuit_;
};

template <class Options> void resolve_pursuit(Options& options, const DataStats& stats) {
  const bool labelled = stats.classes > 0;
  resolve(options.atoms_per_class,
          static_cast<int>(stats.largest_class <= 10
                               ? std::max<Index>(stats.largest_class, 1)
                               : std::clamp<Index>(stats.largest_class / 2, 10, 30)));
  Index atoms =
      labelled ? resolve_atoms(options.atoms_per_class, stats)
               : std::min<Index>(2 * stats.features, std::clamp<Index>(stats.samples / 2, 1, 1000));
  if constexpr (requires { options.n_components; }) {
    resolve(options.n_components, static_cast<int>(atoms));
    limit(options.n_components, stats.samples, "the number of samples");
    atoms = *options.n_components;
  }
  resolve(options.n_nonzero_coefs,
          static_cast<int>(std::clamp<Index>(std::min(stats.features / 6, atoms / 4), 1, 30)));
  limit(options.n_nonzero_coefs, atoms, "the number of atoms");
  resolve(options.rounds, labelled ? 5 : 80);
  if (!labelled) {
    resolve(options.scaling, "none");
  }
  require_memory(16 * static_cast<double>(atoms) * static_cast<double>(atoms + stats.samples),
                 "the dictionary", "use fewer atoms");
}

/// Each class's k-means centres, or random samples where `n_components` asks for another number.
template <class Options>
Dictionary starting_atoms(Options& options, const Mat& samples, const Classes& classes) {
  if constexpr (requires { options.n_components; }) {
    if (classes.count == 0 ||
        *options.n_components !=
            std::min(samples.rows(), *options.atoms_per_class * classes.count)) {
      return {take_rows(
                  samples,
                  Random(*options.seed).choose(all_indices(samples.rows()), *options.n_components)),
              {}};
    }
  }
  return cluster_classes(samples, classes, *options.atoms_per_class, *options.seed);
}

/// Ridge regression from the samples' codes to the targets: a row for each atom.
Mat regressed(const PursuitOptions& options, const Mat& samples, const Mat& atoms,
              const Mat& targets) {
  const Mat codes = Pursuit(atoms, *options.n_nonzero_coefs).code(samples);
  return Cholesky(column_gram(codes), *options.ridge).solve(t_times(targets, codes)).transpose();
}

/// What LC-KSVD wants of each sample's code: equal weights on its class's atoms.
Mat ideal_codes(const Classes& of_samples, const Classes& of_atoms) {
  Mat codes = of_samples.indicator() * of_atoms.indicator().transpose();
  normalise_rows(codes);
  return codes;
}

template <class Options> State learn_pursuit(Options& options, Training& training) {
  const Classes& classes = training.classes;
  const Mat samples = coded_points(training.samples, options, classes.count);
  const Dictionary start = starting_atoms(options, samples, classes);
  Mat atoms = training.cache.step("atoms", [&] {
    return ksvd(samples, start.atoms, *options.n_nonzero_coefs, *options.rounds);
  });
  State state;
  if constexpr (requires { options.beta; }) {
    // The targets become further features, so K-SVD learns the atoms and their votes together.
    Mat targets = std::sqrt(*options.beta) * Mat(classes.indicator());
    if constexpr (requires { options.alpha; }) {
      targets = hstack(std::sqrt(*options.alpha) * ideal_codes(classes, start.classes), targets);
    }
    Mat joint =
        ksvd(hstack(samples, targets), hstack(atoms, regressed(options, samples, atoms, targets)),
             *options.n_nonzero_coefs, *options.rounds);
    joint.array().colwise() /=
        joint.leftCols(samples.cols()).rowwise().norm().cwiseMax(1e-6F).array().eval();
    atoms = joint.leftCols(samples.cols());
    state.put("classifier", Mat(joint.rightCols(classes.count) / std::sqrt(*options.beta)));
  } else if (classes.count > 0) {
    state.put("classifier", regressed(options, samples, atoms, classes.indicator()));
  }
  state.put("atoms", std::move(atoms));
  return state;
}

template <class Options> Method pursuit_method(const char* summary, const Search& own) {
  const auto search = [own](const Options& options, const DataStats& stats) {
    const int usual = *options.n_nonzero_coefs;
    Search stages{preprocessing_stage(stats),
                  {grid({{"n_nonzero_coefs", {std::max(usual / 3, 1), 2 * usual}}})}};
    stages.insert(stages.end(), own.begin(), own.end());
    return stages;
  };
  return make_method<Options>({.summary = summary,
                               .needs_labels = !std::is_same_v<Options, KsvdOptions>,
                               .resolve_defaults = resolve_pursuit<Options>,
                               .search = search,
                               .learn = learn_pursuit<Options>,
                               .make_predictor = predictor_of<PursuitPredictor>});
}

} // namespace

std::vector<Method> ksvd_methods() {
  const Stage beta{grid({{"beta", {0.1, 3.0}}})};
  return {
      pursuit_method<KsvdOptions>("K-SVD dictionary learning", {{grid({{"ridge", {1e-3, 0.3}}})}}),
      pursuit_method<DksvdOptions>("discriminative K-SVD", {beta}),
      pursuit_method<LcksvdOptions>("label consistent K-SVD", {beta})};
}

} // namespace vicinal
