#include "tasks/inspect/gauge.hpp"

#include "pipeline/batches.hpp"

namespace vicinal {

Gauge::Gauge(Inspected inspected, const MatRef& good, Indices groups, Row error_sums)
    : inspected_(std::move(inspected)), groups_(std::move(groups)),
      good_(inspected_.describe(good)), errors_(inspected_.explain(good_)),
      error_sums_(error_sums.size() > 0 ? std::move(error_sums) : good_errors().colwise().sum()) {}

Mat Gauge::pooled_errors(const Mat& rows, const Indices& groups) const {
  Mat errors = errors_(rows, [&](Index row, Index good) { return groups_[good] != groups[row]; });
  for (auto channel :
       Mat::Map(errors.data(), errors.rows() * inspected_.grid.channels, grid().size()).rowwise()) {
    channel = inspected_.pool(channel);
  }
  return errors;
}

const Mat& Gauge::good_errors() const {
  return good_errors_.get([&] {
    Mat errors(good_.rows(), inspected_.grid.size());
    for_batches(good_, all_indices(good_.rows()), [&](Index first, const Mat& batch) {
      const auto own = groups_.begin() + first;
      errors.middleRows(first, batch.rows()) = pooled_errors(batch, {own, own + batch.rows()});
    });
    return errors;
  });
}

Row Gauge::usual_without(Index group) const {
  // A place that has not varied yet still may, and so may a channel.
  constexpr float of_channel = 0.3F;
  constexpr float of_all = 1e-3F;
  constexpr float above_zero = 1e-12F;
  Indices others = all_indices(std::ssize(groups_));
  const bool is_known = std::erase_if(others, [&](Index i) { return groups_[i] == group; }) > 0;
  // Summed anew, since one gross error would leave only rounding in a difference.
  Row variances = is_known ? Row(Row::Zero(error_sums_.size())) : error_sums_;
  for (const Index i : is_known ? others : Indices()) {
    variances += good_errors().row(i);
  }
  variances /= static_cast<float>(std::max<std::size_t>(others.size(), 1));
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

Gauge::Found Gauge::operator()(const Mat& samples, const Indices& groups) const {
  constexpr float largest = 1e30F; // their sum still fits in 32 bits
  const Mat errors = pooled_errors(inspected_.describe(samples), groups);
  const Row usual = usual_without(no_group);
  const auto worst =
      static_cast<Index>(std::ceil(inspected_.worst_share * static_cast<float>(grid().size())));
  Found found{Mat(errors.rows(), grid().size()), Mat(errors.rows(), 2)};
  for (Index i = 0; i < errors.rows(); ++i) {
    const Row ratios =
        errors.row(i).cwiseQuotient(groups[i] == no_group ? usual : usual_without(groups[i]));
    Row map = Mat::Map(ratios.data(), inspected_.grid.channels, grid().size()).colwise().mean();
    map = map.array().isNaN().select(largest, map.cwiseMin(largest));
    found.errors.row(i) = map.cwiseSqrt();
    std::nth_element(map.begin(), map.end() - worst, map.end());
    found.sizes.row(i) << std::sqrt(map.tail(worst).mean()), std::sqrt(map.maxCoeff());
  }
  return found;
}

} // namespace vicinal
