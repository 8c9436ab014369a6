#include "methods/methods.hpp"
#include "methods/nearest_class.hpp"
#include "vicinal/baselines.hpp"

namespace vicinal {
namespace {

class KnnPredictor : public Predictor {
public:
  KnnPredictor(const KnnOptions& options, const DataStats& stats, const State& state)
      : voters_(*options.n_neighbors), search_(state.get("atoms", State::some, stats.features)),
        classes_(state.classes("atom_classes", state.get("atoms").rows(), stats.classes)) {}

  /// The votes, and up to half a vote for nearness, which breaks ties.
  [[nodiscard]] Mat scores(const MatRef& samples) const override {
    const Mat distances = transform(samples).array() + 1e-20F;
    Mat votes = (distances.rowwise().minCoeff() / 2).asDiagonal() * distances.cwiseInverse();
    if (voters_ > 1) {
      const Neighbours found = search_.nearest(samples, voters_);
      for (Index i = 0; i < votes.rows(); ++i) {
        for (const Neighbour& neighbour : found[i]) {
          ++votes(i, classes_.of[neighbour.index]);
        }
      }
    }
    return votes;
  }

  [[nodiscard]] Mat transform(const MatRef& samples) const override {
    return class_distances(search_, classes_, samples);
  }

private:
  Index voters_;
  NeighbourSearch search_;
  Classes classes_;
};

Search search_knn(const KnnOptions& /*options*/, const DataStats& stats) {
  Stage neighbours;
  for (const int count : {3, 5, 11}) {
    if (count * stats.classes <= stats.samples) { // more would outvote a whole class
      neighbours.candidates.push_back({{"n_neighbors", count}});
    }
  }
  return {preprocessing_stage(stats), neighbours};
}

} // namespace

Method knn_method() {
  return make_method<KnnOptions>(
      {.summary = "a vote among the nearest training samples",
       .resolve_defaults =
           [](KnnOptions& options, const DataStats& stats) {
             limit(options.n_neighbors, stats.samples, "the number of samples");
           },
       .search = search_knn,
       .learn = [](const KnnOptions&,
                   Training& training) { return atom_state({training.samples, training.classes}); },
       .make_predictor = predictor_of<KnnPredictor>});
}

} // namespace vicinal
