// What makes a method of a projection's two matrices.
#include "methods/subspace.hpp"
#include "solvers/projection/pencils.hpp"

namespace vicinal {
namespace {

class ProjectionPredictor : public SubspacePredictor {
public:
  ProjectionPredictor(const ProjectionOptions& options, const DataStats& stats, const State& state)
      : SubspacePredictor(options, stats, state, state.get("components").rows()),
        mean_(state.get("mean", 1, stats.features)),
        axes_(state.get("components", State::any, stats.features)) {}

  [[nodiscard]] Mat transform(const MatRef& samples) const override {
    return times_t(Mat(samples.rowwise() - mean_), axes_);
  }

private:
  Row mean_;
  const Mat& axes_;
};

State projection_state(ProjectionOptions& options, const Training& training, const Reduced& data,
                       const Spectrum<double>& solutions) {
  limit(options.n_components, solutions.values.size(), "the rank of the data");
  // Directions say little in one or two dimensions, and in tables the size of a value matters.
  resolve(options.metric,
          *options.n_components > 2 && has_unit_rows(options) ? "cosine" : "euclidean");

  State state;
  state.put("mean", Mat(data.mean));
  state.put("components", leading_axes(data, solutions, *options.n_components));
  state.put("eigenvalues", Mat(solutions.values.head(*options.n_components).cast<float>()));
  if (training.classes.count > 0) {
    state.put("projected_samples",
              times_t(Mat(training.samples.rowwise() - data.mean), state.get("components")));
    state.put("sample_classes", training.classes);
  }
  return state;
}

template <class Options> void resolve_projection(Options& options, const DataStats& stats) {
  resolve(options.n_components, static_cast<int>(stats.classes > 1 ? stats.classes - 1 : 32));
  if (std::is_same_v<Options, LdaOptions> || std::is_same_v<Options, FisherfacesOptions>) {
    limit(options.n_components, stats.classes - 1, "one less than the number of classes");
  }
  limit(options.n_components, std::min(stats.samples - 1, stats.features), "the rank of the data");
  if constexpr (requires { options.n_neighbors; }) {
    limit(options.n_neighbors, stats.samples - 1, "the number of other samples");
  }
  if constexpr (requires { options.n_between; }) {
    limit(options.n_between, stats.samples - 1, "the number of other samples");
  }
  if (std::is_same_v<Options, IsopOptions>) {
    limit_pairs(Options::method, stats);
  }
}

template <class Options>
Method projection(const char* summary, bool needs_labels, Search own = {}) {
  constexpr bool regularised = std::is_base_of_v<RegularisedOptions, Options>;
  if (regularised) {
    own.insert(own.begin(), {grid({{"shrinkage", {0.01, 1.0, 5.0}}})});
  }
  const auto learn = [](Options& options, Training& training) {
    Cache& cache = training.cache;
    const Reduced& data = cache.step("reduced", [&] { return Reduced(training.samples); });
    const Pencil& matrices =
        cache.step("pencil", [&] { return pencil(options, data, training.classes); });
    const auto& solutions = cache.step("solutions", [&] {
      if constexpr (regularised) {
        return solve_pencil(matrices, *options.shrinkage);
      }
      return solve_pencil(matrices, 0);
    });
    return projection_state(options, training, data, solutions);
  };
  return make_method<Options>(
      {.summary = summary,
       .needs_labels = needs_labels,
       .resolve_defaults = resolve_projection<Options>,
       .search = [own](const Options&,
                       const DataStats& stats) { return subspace_search(own, stats); },
       .learn = learn,
       .make_predictor = predictor_of<ProjectionPredictor>});
}

} // namespace

std::vector<Method> projection_methods() {
  const Stage neighbours{grid({{"n_neighbors", {2, 15}}}), 0.002};
  const Stage alpha{grid({{"alpha", {0.02, 0.4}}}), 0.002};
  const Stage diversity{grid({{"diversity", {0.3}}, {"orthonormal", {false, true}}}), 0.002};
  return {projection<SlsdaOptions>("stable locality sensitive discriminant analysis", true,
                                   {diversity, neighbours, alpha}),
          projection<LsdaOptions>("locality sensitive discriminant analysis", true,
                                  {neighbours, alpha}),
          projection<LdaOptions>("linear discriminant analysis, with shrinkage", true),
          projection<FisherfacesOptions>("linear discriminant analysis after PCA", true),
          projection<PcaOptions>("principal component analysis", false),
          projection<LppOptions>("locality preserving projections", false, {neighbours}),
          projection<NpeOptions>("neighbourhood preserving embedding", false, {neighbours}),
          projection<IsopOptions>("isometric projection", false, {neighbours}),
          projection<MfaOptions>("marginal Fisher analysis", true, {neighbours}),
          projection<LdeOptions>("local discriminant embedding", true, {neighbours}),
          projection<LfdaOptions>("local Fisher discriminant analysis", true, {neighbours}),
          projection<DlaOptions>("discriminative locality alignment", true,
                                 {neighbours, {grid({{"beta", {0.1, 1.5}}})}})};
}

} // namespace vicinal
