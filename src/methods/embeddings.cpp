// The non-linear embeddings of which IsoP, NPE and LPP are the linear forms.
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "methods/subspace.hpp"
#include "numeric/subspace.hpp"
#include "solvers/projection/manifold.hpp"

namespace vicinal {
namespace {

/// Places a sample from its neighbours among the training samples.
class EmbeddingPredictor : public SubspacePredictor {
public:
  EmbeddingPredictor(const EmbeddingOptions& options, const DataStats& stats, const State& state)
      : SubspacePredictor(options, stats, state, state.get("projected_samples").cols()),
        neighbours_(*options.n_neighbors),
        samples_(state.get("embedded_samples", State::some, stats.features)),
        places_(state.get("projected_samples", samples_.rows())), sample_search_(samples_),
        squared_paths_(state.has("squared_paths")
                           ? &state.get("squared_paths", samples_.rows(), samples_.rows())
                           : nullptr) {
    if (squared_paths_ != nullptr) {
      mean_squares_ = column_means(*squared_paths_);
    }
  }

  [[nodiscard]] Mat transform(const MatRef& queries) const override {
    const Neighbours nearest = sample_search_.nearest(queries, neighbours_);
    Mat places = squared_paths_ != nullptr ? by_paths(nearest)
                                           : Mat(barycentres(queries, samples_, nearest) * places_);
    for (Index i = 0; i < places.rows(); ++i) { // a training sample keeps its own place
      if (!nearest[i].empty() && samples_.row(nearest[i].front().index) == queries.row(i)) {
        places.row(i) = places_.row(nearest[i].front().index);
      }
    }
    return places;
  }

private:
  /// The point whose distances best match the shortest paths through those neighbours.
  [[nodiscard]] Mat by_paths(const Neighbours& nearest) const {
    Mat paths = Mat::Constant(std::ssize(nearest), samples_.rows(), INFINITY);
    for (Index i = 0; i < paths.rows(); ++i) {
      for (const auto& [squared_distance, j] : nearest[i]) {
        paths.row(i) = paths.row(i).array().min(squared_paths_->row(j).array().sqrt() +
                                                std::sqrt(squared_distance));
      }
    }
    const Row variances = places_.colwise().squaredNorm().cwiseMax(1e-30F);
    return times(Mat(paths.cwiseAbs2().rowwise() - mean_squares_), places_).array().rowwise() /
           (-2 * variances.array());
  }

  Index neighbours_;
  const Mat& samples_;
  const Mat& places_;
  NeighbourSearch sample_search_;
  const Mat* squared_paths_;
  Row mean_squares_;
};

/// Every axis, and what else placing a sample needs.
using Laid = std::pair<Embedding, State>;

Laid lay_out(const IsomapOptions& options, const Mat& samples) {
  State state;
  state.put("squared_paths", squared_geodesics(squared_lengths(
                                 undirected(nearest_others(samples, *options.n_neighbors)),
                                 samples.cast<double>())));
  return {scaled_layout(state.get("squared_paths")), state};
}

Laid lay_out(const LleOptions& options, const Mat& samples) {
  return {locally_linear_layout(samples, *options.n_neighbors), {}};
}

/// As in scikit-learn, a sample counts among its own neighbours.
Laid lay_out(const LeOptions& options, const Mat& samples) {
  return {laplacian_layout(samples, std::max(*options.n_neighbors - 1, 1)), {}};
}

template <class Options> void resolve_embedding(Options& options, const DataStats& stats) {
  limit_pairs(Options::method, stats);
  if (stats.samples < 2) {
    fail(Options::method, " needs neighbours, and the data has 1 sample");
  }
  require_memory(56 * std::pow(stats.samples, 2), "the embedding", "use fewer samples");
  resolve(options.n_components, static_cast<int>(std::max<Index>(stats.classes, 2)));
  resolve(options.metric, "euclidean");
  limit(options.n_components, stats.samples - 1, "the number of other samples");
  limit(options.n_neighbors, stats.samples - 1, "the number of other samples");
  if (stats.classes == 0) {
    resolve(options.scaling, "none");
  }
}

template <class Options> State learn_embedding(const Options& options, Training& training) {
  const auto& [embedding, kept] =
      training.cache.step("layout", [&] { return lay_out(options, training.samples); });
  Mat axes = embedding.vectors.topRows(*options.n_components).template cast<float>();
  fix_signs(axes);
  State state = kept;
  state.put("embedded_samples", training.samples);
  state.put("projected_samples", Mat(axes.transpose()));
  state.put("eigenvalues", Mat(embedding.values.head(axes.rows()).template cast<float>()));
  if (training.classes.count > 0) {
    state.put("sample_classes", training.classes);
  }
  return state;
}

template <class Options> Method embedding_method(const char* summary) {
  return make_method<Options>({.summary = summary,
                               .needs_labels = false,
                               .resolve_defaults = resolve_embedding<Options>,
                               .search =
                                   [](const Options&, const DataStats& stats) {
                                     return subspace_search(
                                         {{grid({{"n_neighbors", {12, 40}}}), 0.002}}, stats);
                                   },
                               .learn = learn_embedding<Options>,
                               .make_predictor = predictor_of<EmbeddingPredictor>});
}

} // namespace

std::vector<Method> embedding_methods() {
  return {embedding_method<IsomapOptions>("isometric feature mapping"),
          embedding_method<LleOptions>("locally linear embedding"),
          embedding_method<LeOptions>("Laplacian eigenmaps")};
}

} // namespace vicinal
