#include "tasks/inspect/inspector.hpp"

#include "kinds/picture/warp.hpp"
#include "numeric/curves.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/selection/groups.hpp"

#include <numeric>

namespace vicinal {
namespace {

/// A map of a registered sample, as the sample lay.
Row moved_back(const Row& map, const ImageShape& grid, const Pose& pose) {
  return grid.height == 1 ? shifted(map, -pose[0]).cwiseMax(0)
                          : warped(map.data(), grid, inverse(pose, grid), Interpolation::linear);
}

} // namespace

Inspector::Inspector(std::shared_ptr<const FittedKind> kind, Aspect aspect, const Mat& good,
                     bool registers)
    : kind_(std::move(kind)), aspect_(std::move(aspect)), registers_(registers),
      good_errors_(good.rows(), aspect_.grid.size()) {
  const Hypothesis given = kind_->first_hypothesis(good, Step::mending);
  errors_ = aspect_.explain(aspect_.describe(given));
  for_batches(good, all_indices(good.rows()), [&](Index first, const Mat& batch) {
    Indices rows(batch.rows());
    std::iota(rows.begin(), rows.end(), first);
    good_errors_.middleRows(first, batch.rows()) = pooled_errors(given.rows(rows), rows);
  });
  error_sums_ = good_errors_.colwise().sum();
  for (Index i = 0; i < good.rows(); ++i) {
    good_rows_.emplace(fingerprint(viewed(good).row(i)), i);
  }
}

Mat Inspector::pooled_errors(const Hypothesis& hypothesis, const Indices& twins) const {
  Mat errors = errors_(aspect_.describe(hypothesis), twins);
  for (auto channel :
       Mat::Map(errors.data(), errors.rows() * aspect_.grid.channels, grid().size()).rowwise()) {
    channel = aspect_.pool(channel);
  }
  return errors;
}

/// A place that has not varied yet still may, and so may a channel.
Row Inspector::usual(const Row& sums, Index count) const {
  Row variances = sums.cwiseMax(0) / count;
  const float least = 1e-3F * variances.mean() + 1e-12F;
  for (auto channel : Mat::Map(variances.data(), aspect_.grid.channels, grid().size()).rowwise()) {
    const float mean = channel.mean();
    if (aspect_.places_differ) {
      channel = (aspect_.pool(channel).array() + 0.3F * mean) / 1.3F + least;
    } else {
      channel.setConstant(mean + least);
    }
  }
  return variances;
}

Inspector::Found Inspector::measured(const Hypothesis& hypothesis, const Indices& twins) const {
  const Mat errors = pooled_errors(hypothesis, twins);
  const Index count = good_errors_.rows();
  const Row of_all = usual(error_sums_, count);
  const auto worst =
      static_cast<Index>(std::ceil(aspect_.worst_share * static_cast<float>(grid().size())));
  Found found{Mat(errors.rows(), grid().size()), Row(errors.rows())};
  for (Index i = 0; i < errors.rows(); ++i) {
    const Row ratios = errors.row(i).cwiseQuotient(
        twins[i] < 0 ? of_all : usual(error_sums_ - good_errors_.row(twins[i]), count - 1));
    Row map = Mat::Map(ratios.data(), aspect_.grid.channels, grid().size()).colwise().mean();
    map = map.array().isNaN().select(1e30F, map.cwiseMin(1e30F));
    found.errors.row(i) = map.cwiseSqrt();
    std::nth_element(map.begin(), map.end() - worst, map.end());
    found.scores[i] = 1 / (1 + std::sqrt(map.tail(worst).mean()));
  }
  return found;
}

Inspector::Found Inspector::operator()(const Mat& samples) const {
  const Mat own = kind_->conformed(samples);
  Indices twins;
  for (Index i = 0; i < own.rows(); ++i) {
    const auto twin = good_rows_.find(fingerprint(viewed(own).row(i)));
    twins.push_back(twin == good_rows_.end() ? -1 : twin->second);
  }
  const Hypothesis given = kind_->first_hypothesis(own, Step::mending);
  Found best = measured(given, twins);
  if (registers_) {
    const Hypothesis moved = kind_->registered(given);
    const Found other = measured(moved, twins);
    for (Index i = 0; i < own.rows(); ++i) {
      if (other.scores[i] > best.scores[i]) {
        best.scores[i] = other.scores[i];
        best.errors.row(i) = moved_back(other.errors.row(i), grid(), moved.poses.row(i));
      }
    }
  }
  return best;
}

} // namespace vicinal
