#include "projection/metric.hpp"

#include "numeric/blas.hpp"

namespace vicinal {
namespace {

float total_variance(const View& rows) { return (rows.rowwise() - column_means(rows)).squaredNorm(); }

} // namespace

Metric::Metric(const Mat& atoms, Space space) : space_(std::move(space)) {
  if (!projects()) {
    search_.emplace(atoms);
    return;
  }
  centre_ = times_t(Mat(column_means(atoms)), space_.axes);
  if (space_.mixed) {
    own_space_weight_ = std::sqrt(total_variance(projected(atoms)) / std::max(total_variance(atoms), 1e-20F));
  }
  points_ = embedded(atoms);
  search_.emplace(points_);
}

Mat Metric::projected(const View& samples) const {
  Mat points = times_t(samples, space_.axes);
  points.rowwise() -= centre_;
  if (space_.angular) {
    normalise_rows(points);
  }
  return points;
}

Mat Metric::embedded(const View& samples) const {
  if (!space_.mixed) {
    return projected(samples);
  }
  Mat points(samples.rows(), space_.axes.rows() + samples.cols());
  points << projected(samples), own_space_weight_ * samples;
  return points;
}

Neighbours Metric::nearest(const View& samples, Index count, const Admits& admits) const {
  return projects() ? search_->nearest(embedded(samples), count, admits) : search_->nearest(samples, count, admits);
}

Mat Metric::squared_distances(const View& samples) const {
  return projects() ? search_->squared_distances(embedded(samples)) : search_->squared_distances(samples);
}

} // namespace vicinal
