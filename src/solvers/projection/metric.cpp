#include "solvers/projection/metric.hpp"

#include "numeric/blas.hpp"

namespace vicinal {

Metric::Metric(const Mat& atoms, Space space) : space_(std::move(space)) {
  if (!projects()) {
    search_.emplace(atoms);
    return;
  }
  centre_ = times_t(Mat(column_means(atoms)), space_.axes);
  if (space_.mixed) {
    own_space_weight_ =
        std::sqrt(total_variance(projected(atoms)) / std::max(total_variance(atoms), 1e-20F));
  }
  points_ = embedded(atoms);
  search_.emplace(points_);
}

Mat Metric::projected(const MatRef& samples) const {
  Mat points = times_t(samples, space_.axes);
  points.rowwise() -= centre_;
  if (space_.angular) {
    normalise_rows(points);
  }
  return points;
}

Mat Metric::embedded(const MatRef& samples) const {
  if (!space_.mixed) {
    return projected(samples);
  }
  Mat points(samples.rows(), space_.axes.rows() + samples.cols());
  points << projected(samples), own_space_weight_ * samples;
  return points;
}

Neighbours Metric::nearest(const MatRef& samples, Index count, const Admits& admits) const {
  const auto search = [&](const MatRef& points) {
    return admits ? search_->exact.nearest(points, count, admits) : search_->nearest(points, count);
  };
  return projects() ? search(embedded(samples)) : search(samples);
}

Row Metric::gaps(const MatRef& samples) const {
  return (projects() ? search_->exact.least_squared_distances(embedded(samples))
                     : search_->exact.least_squared_distances(samples))
      .cwiseSqrt();
}

Mat Metric::squared_distances(const MatRef& samples) const {
  return projects() ? search_->exact.squared_distances(embedded(samples))
                    : search_->exact.squared_distances(samples);
}

} // namespace vicinal
