#include "tasks/inspect/gauge.hpp"

#include "pipeline/batches.hpp"
#include "pipeline/selection/groups.hpp"

#include <numeric>

namespace vicinal {

Gauge::Gauge(std::shared_ptr<const FittedKind> kind, Inspected inspected, const Examples& good)
    : kind_(std::move(kind)), inspected_(std::move(inspected)), groups_(good.classes.groups),
      good_errors_(good.samples.rows(), inspected_.grid.size()) {
  const Hypothesis given = kind_->first_hypothesis(good.samples, Step::mending);
  errors_ = inspected_.explain(inspected_.describe(given));
  for_batches(good.samples, all_indices(good.samples.rows()), [&](Index first, const Mat& batch) {
    Indices rows(batch.rows());
    std::iota(rows.begin(), rows.end(), first);
    good_errors_.middleRows(first, batch.rows()) =
        pooled_errors(given.rows(rows), take(groups_, rows));
  });
  error_sums_ = good_errors_.colwise().sum();
  for (Index i = 0; const std::uint64_t print : fingerprints(good.samples)) {
    group_by_fingerprint_.emplace(print, groups_[i++]);
  }
}

Mat Gauge::pooled_errors(const Hypothesis& hypothesis, const Indices& groups) const {
  Mat errors = errors_(inspected_.describe(hypothesis),
                       [&](Index row, Index good) { return groups_[good] != groups[row]; });
  for (auto channel :
       Mat::Map(errors.data(), errors.rows() * inspected_.grid.channels, grid().size()).rowwise()) {
    channel = inspected_.pool(channel);
  }
  return errors;
}

Row Gauge::usual_without(Index group) const {
  // A place that has not varied yet still may, and so may a channel.
  constexpr float of_channel = 0.3F;
  constexpr float of_all = 1e-3F;
  constexpr float above_zero = 1e-12F;
  Indices own = all_indices(std::ssize(groups_));
  std::erase_if(own, [&](Index i) { return groups_[i] != group; });
  Row variances = (error_sums_ - take_rows(good_errors_, own).colwise().sum()).cwiseMax(0) /
                  std::max<std::size_t>(groups_.size() - own.size(), 1);
  const float least = of_all * variances.mean() + above_zero;
  for (auto channel :
       Mat::Map(variances.data(), inspected_.grid.channels, grid().size()).rowwise()) {
    const float mean = channel.mean();
    if (inspected_.places_differ) {
      channel = (inspected_.pool(channel).array() + of_channel * mean) / (1 + of_channel) + least;
    } else {
      channel.setConstant(mean + least);
    }
  }
  return variances;
}

Gauge::Found Gauge::measured(const Hypothesis& hypothesis, const Indices& groups) const {
  constexpr float largest = 1e30F; // their sum still fits in 32 bits
  const Mat errors = pooled_errors(hypothesis, groups);
  const Row usual = usual_without(no_group);
  const auto worst =
      static_cast<Index>(std::ceil(inspected_.worst_share * static_cast<float>(grid().size())));
  Found found{Mat(errors.rows(), grid().size()), Row(errors.rows())};
  for (Index i = 0; i < errors.rows(); ++i) {
    const Row ratios =
        errors.row(i).cwiseQuotient(groups[i] == no_group ? usual : usual_without(groups[i]));
    Row map = Mat::Map(ratios.data(), inspected_.grid.channels, grid().size()).colwise().mean();
    map = map.array().isNaN().select(largest, map.cwiseMin(largest));
    found.errors.row(i) = map.cwiseSqrt();
    std::nth_element(map.begin(), map.end() - worst, map.end());
    found.scores[i] = 1 / (1 + std::sqrt(map.tail(worst).mean()));
  }
  return found;
}

Gauge::Found Gauge::operator()(const Mat& samples) const {
  const Mat own = kind_->conformed(samples);
  Indices groups;
  for (const std::uint64_t print : fingerprints(own)) {
    const auto twin = group_by_fingerprint_.find(print);
    groups.push_back(twin == group_by_fingerprint_.end() ? no_group : twin->second);
  }
  const Hypothesis given = kind_->first_hypothesis(own, Step::mending);
  Found best = measured(given, groups);
  if (inspected_.moved_back) {
    const Hypothesis moved = kind_->registered(given);
    const Found other = measured(moved, groups);
    for (Index i = 0; i < own.rows(); ++i) {
      if (other.scores[i] > best.scores[i]) {
        best.scores[i] = other.scores[i];
        best.errors.row(i) = inspected_.moved_back(other.errors.row(i), moved.poses.row(i));
      }
    }
  }
  return best;
}

} // namespace vicinal
