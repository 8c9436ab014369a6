#pragma once

#include "base/lazy.hpp"
#include "kinds/inspected.hpp"

namespace vicinal {

/// Measures each place's error against what good samples show there when they are left out.
class Scorer {
public:
  /// Where a sample is among the good ones.
  struct Origin {
    /// The sample's group, if it was a training sample; and its row, if it is a reference.
    std::optional<Index> group = {};
    std::optional<Index> twin = {};
  };

  /// `good` must outlive the scorer, which learns from it whatever is not `learned` yet.
  Scorer(Inspected inspected, MatrixView good, Indices groups, State learned);

  struct Found {
    /// In usual deviations, at each place of the grid.
    Mat errors;
    /// For each sample: the root mean square of its worst places, and the worst of all.
    Mat sizes;
    /// For each sample, its mean squared error in the view's own units.
    Row misfits;
  };
  /// Each is measured without the good samples of its group.
  [[nodiscard]] Found operator()(const Mat& samples, const std::vector<Origin>& origins) const;
  [[nodiscard]] ImageShape grid() const { return {inspected_.grid.height, inspected_.grid.width}; }
  [[nodiscard]] float usual_misfit() const { return usual_.mean(); }
  [[nodiscard]] const Inspected& inspected() const { return inspected_; }
  [[nodiscard]] const State& learned() const { return learned_; }

private:
  [[nodiscard]] const Mat& good() const;
  [[nodiscard]] LeftOut members_of(Index group) const;
  [[nodiscard]] Mat pooled_errors(const Mat& rows, const LeftOut& left_out) const;
  [[nodiscard]] const Row& errors_of_good(Index row) const;
  [[nodiscard]] Row sum_of_errors(const Indices& rows) const;
  [[nodiscard]] Row usual_without(const LeftOut& left_out) const;

  Inspected inspected_;
  MatrixView samples_;
  Indices groups_;
  /// What explains errors, and "sums": of the good samples' squared errors at each place.
  State learned_;
  Lazy<Mat> good_;
  std::vector<Lazy<Row>> good_errors_;
  Inspected::Errors errors_;
  Row usual_;
};

} // namespace vicinal
