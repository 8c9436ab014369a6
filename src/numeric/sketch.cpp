#include "numeric/sketch.hpp"

#include "numeric/blas.hpp"
#include "numeric/random.hpp"

namespace vicinal {
namespace {

Mat sketch_axes(const Mat& points) {
  constexpr Index size = 64;
  constexpr Index fewest_points = 2500;
  const bool pays = points.rows() > fewest_points && points.cols() >= 4 * size;
  const float keeps_lengths = std::sqrt(3.0F / size); // the entries have a variance of a third
  return keeps_lengths * Random(0).matrix(pays ? size : 0, points.cols());
}

} // namespace

SketchedSearch::SketchedSearch(const Mat& points)
    : exact(points), points_(points), axes_(sketch_axes(points)), sketches_(times_t(points, axes_)),
      rough_(sketches_) {}

Neighbours SketchedSearch::nearest(const MatRef& queries, Index count) const {
  // A sketch of 64 values doubles a squared distance about once in 300,000 times.
  constexpr float most_stretch = 2;
  if (axes_.rows() == 0) {
    return exact.nearest(queries, count);
  }
  Neighbours found = rough_.nearest(times_t(queries, axes_), count);
  Indices unclear;
  for (Index i = 0; i < queries.rows(); ++i) {
    std::vector<Neighbour>& near = found[i];
    const float reach = near.empty() ? 0 : near.back().squared_distance;
    for (Neighbour& one : near) {
      one.squared_distance =
          squared_distance(queries.row(i).data(), points_.row(one.index).data(), points_.cols());
    }
    std::sort(near.begin(), near.end());
    if (near.empty() || most_stretch * near.front().squared_distance >= reach) {
      unclear.push_back(i);
    }
  }
  for (Index k = 0; auto& near : exact.nearest(take_rows(queries, unclear), count)) {
    found[unclear[k++]] = std::move(near);
  }
  return found;
}

} // namespace vicinal
