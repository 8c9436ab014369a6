#include "methods/subspace.hpp"

#include "base/fail.hpp"
#include "methods/nearest_class.hpp"

namespace vicinal {
namespace {

enum class Distance { cosine, euclidean };
constexpr auto words_of(Distance /*choice*/) { return std::array{"cosine", "euclidean"}; }

} // namespace

SubspacePredictor::SubspacePredictor(const ProjectionOptions& options, const DataStats& stats,
                                     const State& state, Index dimensions)
    : cosine_(chosen<Distance>(options.metric) == Distance::cosine) {
  std::ignore = state.get("eigenvalues", 1, dimensions);
  if (stats.classes > 0) {
    references_ = compared(state.get("projected_samples", State::some, dimensions));
    classes_ = state.classes("sample_classes", references_.rows(), stats.classes);
    search_.emplace(references_);
  }
}

Mat SubspacePredictor::scores(const MatRef& samples) const {
  return -class_distances(*search_, classes_, compared(transform(samples)));
}

Mat SubspacePredictor::compared(Mat points) const {
  if (cosine_) {
    normalise_rows(points);
  }
  return points;
}

Search subspace_search(const Search& own, const DataStats& stats) {
  const auto least = static_cast<int>(stats.classes - 1);
  const Stage dimensions{
      grid({{"n_components", {least, 2 * least, least + 10, least + 25, 4 * least + 50}}})};
  Search search{preprocessing_stage(stats), dimensions};
  search.insert(search.end(), own.begin(), own.end());
  search.insert(search.end(), {dimensions, {grid({{"metric", {"cosine", "euclidean"}}}), 0.003}});
  return search;
}

void limit_pairs(const char* method, const DataStats& stats) {
  constexpr Index most_samples = 5000;
  if (stats.samples > most_samples) {
    fail(method, " holds all pairs of samples, so its limit is ", most_samples,
         " samples, and there are ", stats.samples, "; use lpp or npe, or fewer samples");
  }
}

} // namespace vicinal
