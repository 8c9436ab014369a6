#include "tasks/inspect/scorer.hpp"

#include "base/parallel.hpp"

namespace vicinal {

Scorer::Scorer(Inspected inspected, MatrixView good, Indices groups, State learned)
    : inspected_(std::move(inspected)), samples_(good), groups_(std::move(groups)),
      learned_(std::move(learned)), good_errors_(groups_.size()),
      errors_(inspected_.explain([this]() -> const Mat& { return this->good(); }, learned_)) {
  if (!learned_.has("sums")) {
    learned_.put("sums", Mat(sum_of_errors(all_indices(good.rows))));
  }
  usual_ = usual_without({});
}

const Mat& Scorer::good() const {
  return good_.get([&] {
    const auto describe = [&](Index first, Index count) {
      return inspected_.describe(mapped(samples_).middleRows(first, count));
    };
    constexpr Index values_at_once = 1 << 18; // a few pictures, or many rows
    Mat rows(samples_.rows, describe(0, 1).cols());
    parallel_chunks(rows.rows(), 1 + values_at_once / samples_.cols, [&](Index first, Index count) {
      rows.middleRows(first, count) = describe(first, count);
    });
    return rows;
  });
}

LeftOut Scorer::members_of(Index group) const {
  LeftOut members = all_indices(std::ssize(groups_));
  std::erase_if(members, [&](Index i) { return groups_[i] != group; });
  return members;
}

Mat Scorer::pooled_errors(const Mat& rows, const LeftOut& left_out) const {
  Mat errors = errors_(rows, left_out);
  for (auto channel :
       Mat::Map(errors.data(), errors.rows() * inspected_.grid.channels, grid().size()).rowwise()) {
    channel = inspected_.pool(channel);
  }
  return errors;
}

const Row& Scorer::errors_of_good(Index row) const {
  return good_errors_[row].get(
      [&] { return Row(pooled_errors(good().row(row), members_of(groups_[row]))); });
}

Row Scorer::sum_of_errors(const Indices& rows) const {
  parallel_for(std::ssize(rows), [&](Index k) { std::ignore = errors_of_good(rows[k]); });
  Row sum = Row::Zero(inspected_.grid.size());
  for (const Index i : rows) {
    sum += errors_of_good(i);
  }
  return sum;
}

Row Scorer::usual_without(const LeftOut& left_out) const {
  // A place that has not varied yet still may, and so may a channel.
  constexpr float of_channel = 0.3F;
  constexpr float of_all = 1e-3F;
  constexpr float above_zero = 1e-12F;
  const Mat& sums = learned_.get("sums", 1, inspected_.grid.size());
  Indices others = all_indices(std::ssize(groups_));
  std::erase_if(others, [&](Index i) { return std::ranges::binary_search(left_out, i); });
  Row variances = sums - sum_of_errors(left_out);
  // One gross error leaves only rounding in that difference.
  constexpr float least_share = 1e-3F;
  if ((variances.array() < least_share * sums.array()).any()) {
    variances = sum_of_errors(others);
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

Scorer::Found Scorer::operator()(const Mat& samples, const std::vector<Origin>& origins) const {
  constexpr float largest = 1e30F; // their sum still fits in 32 bits
  Indices strangers = all_indices(samples.rows());
  std::erase_if(strangers, [&](Index i) { return origins[i].group.has_value(); });
  const Mat errors = strangers.empty()
                         ? Mat()
                         : pooled_errors(inspected_.describe(take_rows(samples, strangers)), {});
  const auto worst = std::min(
      static_cast<Index>(std::ceil(inspected_.worst_share * static_cast<float>(grid().size()))),
      grid().size());
  Found found{Mat(samples.rows(), grid().size()), Mat(samples.rows(), 2), Row(samples.rows())};
  for (Index i = 0, stranger = 0; i < samples.rows(); ++i) {
    Row ratios;
    if (const auto& [group, twin] = origins[i]; group) {
      const LeftOut left_out = members_of(*group);
      ratios = twin ? errors_of_good(*twin)
                    : Row(pooled_errors(inspected_.describe(samples.row(i)), left_out));
      found.misfits[i] = ratios.mean();
      ratios.array() /= usual_without(left_out).array();
    } else {
      found.misfits[i] = errors.row(stranger).mean();
      ratios = errors.row(stranger++).cwiseQuotient(usual_);
    }
    Row map = Mat::Map(ratios.data(), inspected_.grid.channels, grid().size()).colwise().mean();
    map = map.array().isNaN().select(largest, map.cwiseMin(largest));
    map = inspected_.inside.size() > 0 ? Row(map.cwiseProduct(inspected_.inside)) : map;
    found.errors.row(i) = map.cwiseSqrt();
    std::nth_element(map.begin(), map.end() - worst, map.end());
    found.sizes.row(i) << std::sqrt(map.tail(worst).mean()), std::sqrt(map.maxCoeff());
  }
  return found;
}

} // namespace vicinal
