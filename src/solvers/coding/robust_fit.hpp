#pragma once

#include "numeric/neighbours.hpp"

#include <functional>

namespace vicinal {

/// Directions in which a sample may change smoothly, and stay what it is.
struct Nuisance {
  Mat directions;
  /// A first guess at the variance along each, for a sample of unit length.
  double variance;
};

/// What a kind of data tells the robust fit.
struct ErrorModel {
  /// How many values a place has. A row holds all places of one channel, then of the next.
  Index channels = 1;
  /// The mean over each place's neighbourhood.
  std::function<Row(const Row&)> pool;
  /// The nuisances, such as a baseline or a gain, of a sample whose clean estimate is given.
  std::function<std::vector<Nuisance>(const Row& clean)> nuisances = {};
  /// For each place, the deviation that is no error, as where a sharp edge is a little off.
  std::function<Row(const Row& sample, const Row& fit)> slack = {};
  /// Rows of weights to start from, if any: the one that leaves a sample most like some atoms.
  Mat starts = {};

  /// The atoms that a sample is fitted by. They are chosen twice, each time for that many sweeps.
  Index shortlist;
  int sweeps;
  /// A place's error is the mean of its neighbourhood's, or this share of its own if that is more.
  float own_share;
  /// At `cut` deviations the odds of an error are even, and they grow by that power.
  float cut;
  float steepness = 4;
  /// The powers of the odds among its neighbours, and among the places of about its value.
  float by_neighbours = 0;
  float by_value = 0;
  /// A sample's deviation counts as at least this share of the training samples'.
  float least_deviation = 0;
};

/// Samples split as clean + nuisance + error + noise.
struct Decomposition {
  /// What the atoms explain, and that with the nuisances.
  Mat clean;
  Mat fit;
  /// For each place, from 1 where it is surely sound to 0 where it is surely an error.
  Mat weights;
};

/// Whatever the nearest atoms and a few nuisances cannot explain is error:
///
///     min Σ w(j) (y - x D - z N)(j)² / σ(j)² + ‖x‖² + Σ z(k)² / v(k)
///
/// Iteratively reweighted least squares finds the weights w. MacKay's evidence updates find the
/// variances v, so a sample that shows no nuisance gets none.
class RobustFit {
public:
  /// Learns from each of some atoms, left out, how far sound samples stray at each place.
  /// Unless it is empty, `strays` is what an earlier fit of the same atoms learned.
  RobustFit(Mat atoms, ErrorModel model, const Row& strays = {});
  [[nodiscard]] Row strays() const { return hstack(usual_, Row{{deviation_}}); }

  /// NaNs count as errors. A sample uses only the atoms that it admits.
  [[nodiscard]] Decomposition operator()(const Mat& samples, const Admits& admits = {}) const;

private:
  struct Problem;

  void learn_strays();
  [[nodiscard]] Row by_place(const Row& values) const;
  [[nodiscard]] Row best_start(const Row& sample) const;
  [[nodiscard]] std::vector<Indices> shortlists(const std::vector<Problem>& problems,
                                                const Admits& admits) const;
  void solve(Problem& problem, const Indices& shortlist) const;
  void reweigh(Problem& problem) const;
  [[nodiscard]] Problem problem_of(const Row& given) const;

  ErrorModel model_;
  Mat atoms_;         // of unit length
  Mat energies_;      // of each atom at each place
  Mat start_lengths_; // of each atom under each start
  Row usual_;         // each place's deviation, as a share of `deviation_`
  float deviation_ = 0;
};

} // namespace vicinal
