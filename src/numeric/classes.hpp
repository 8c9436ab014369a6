#pragma once

#include "numeric/matrix.hpp"

#include <map>
#include <ranges>

namespace vicinal {

/// The class of a sample without a label.
inline constexpr Index no_class = -1;

/// Which class each row belongs to. Unlabelled data has no classes.
struct Classes {
  Indices of;
  Index count = 0;
  /// Rows with one number here are duplicates or replicates. If it is empty, none are.
  Indices groups = {};

  [[nodiscard]] Index group_of(Index row) const { return groups.empty() ? row : groups[row]; }

  /// The number of samples in each class.
  [[nodiscard]] Row sizes() const {
    Row counts = Row::Zero(count);
    for (const Index c : of) {
      ++counts[c];
    }
    return counts;
  }

  /// The rows of each class, in order.
  [[nodiscard]] std::vector<Indices> members() const {
    std::vector<Indices> rows(count);
    for (Index i = 0; i < std::ssize(of); ++i) {
      rows[of[i]].push_back(i);
    }
    return rows;
  }

  /// The rows of each group, in the order of the groups' numbers.
  [[nodiscard]] std::vector<Indices> group_members() const {
    std::map<Index, Indices> by_number;
    for (Index i = 0; i < std::ssize(of); ++i) {
      by_number[group_of(i)].push_back(i);
    }
    const auto all = std::views::values(by_number);
    return {all.begin(), all.end()};
  }

  [[nodiscard]] Index largest() const {
    return count > 0 ? static_cast<Index>(sizes().maxCoeff()) : 0;
  }

  [[nodiscard]] Classes subset(const Indices& rows) const {
    return {take(of, rows), count, groups.empty() ? groups : take(groups, rows)};
  }

  /// A row for each sample, with a 1 in the column of its class.
  [[nodiscard]] Codes indicator() const {
    Codes ones(std::ssize(of), count);
    ones.reserve(Indices(of.size(), 1));
    for (Index i = 0; i < ones.rows(); ++i) {
      ones.insert(i, of[i]) = 1;
    }
    return ones;
  }

  /// Whether a trait, of which each class has so many `bearers`, is more common in some than chance
  /// would make it once in 20 times, by the chi-squared test.
  [[nodiscard]] bool differ_in(const Row& bearers) const {
    const Row all = sizes().cwiseMax(1);
    const float share = bearers.sum() / all.sum();
    const auto freedom = static_cast<float>(count - 1);
    return (bearers - share * all).cwiseAbs2().cwiseQuotient(all).sum() >
           (freedom + 2 * std::sqrt(2 * freedom)) * share * (1 - share);
  }

  /// A row for each class; zero for one without members.
  [[nodiscard]] Mat means(const MatRef& samples) const {
    Mat sums = Mat::Zero(count, samples.cols());
    Eigen::ArrayXf sizes = Eigen::ArrayXf::Zero(count);
    for (Index i = 0; i < samples.rows(); ++i) {
      sums.row(of[i]) += samples.row(i);
      ++sizes[of[i]];
    }
    return sums.array().colwise() / sizes.max(1.0F);
  }
};

} // namespace vicinal
