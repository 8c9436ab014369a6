#pragma once

#include "numeric/neighbours.hpp"
#include "pipeline/fitted_kind.hpp"

namespace vicinal {

/// What is inspected of a kind's samples: a view of them, and how its errors are found.
struct Inspected {
  /// Gives the squared errors of rows, on the grid, from the good rows that each admits.
  using Errors = std::function<Mat(const Mat& rows, const Admits& admits)>;
  using Pool = std::function<Row(const Row&)>;

  View::Describe describe;
  /// Of the places. A row holds all places of one channel, then of the next.
  ImageShape grid;
  std::function<Errors(const Mat& good)> explain;
  /// A sample's score is the mean of this share of its places, the worst.
  float worst_share = 1;
  /// The mean over each place's neighbourhood.
  Pool pool = std::identity();
  /// Whether good samples stray more at some places than at others.
  bool places_differ = true;
  /// If samples are registered: puts a map back where its sample lay.
  std::function<Row(const Row& map, const Row& pose)> moved_back = {};
};

/// The error term of the robust fit.
std::function<Inspected::Errors(const Mat&)> by_robust_fit(Index channels,
                                                           const Inspected::Pool& pool);

} // namespace vicinal
