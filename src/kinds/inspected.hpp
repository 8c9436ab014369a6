#pragma once

#include "numeric/neighbours.hpp"
#include "pipeline/state.hpp"
#include "vicinal/dataset.hpp"

namespace vicinal {

/// The good rows that may not help to explain a sample, in order: itself and its replicates.
using LeftOut = Indices;
/// Admits the points of every good row that is not left out. Each row has so many `points`.
inline Admits all_but(const LeftOut& left_out, Index points = 1) {
  return [&left_out, points](Index /*query*/, Index point) {
    return !std::ranges::binary_search(left_out, point / points);
  };
}

/// One way to inspect a kind's samples: a view of them, and how its errors are found.
struct Inspected {
  /// Gives the squared errors of rows, on the grid, from the other good rows.
  using Errors = std::function<Mat(const Mat& rows, const LeftOut& left_out)>;
  /// Gives the good rows, which take time to describe. They outlive the `Errors`.
  using Good = std::function<const Mat&()>;
  /// What it has to learn from the good rows it adds to `learned`, unless that has it already.
  using Explain = std::function<Errors(const Good& good, State& learned)>;
  using Pool = std::function<Row(const Row&)>;

  std::string name;
  /// Describes samples that are at the working size and have no gaps.
  std::function<Mat(const Mat& samples)> describe;
  Explain explain;
  /// How the places are laid out. A row holds all places of one channel, then of the next.
  ImageShape grid = {1, 1};
  /// A sample's error is the root mean of this share of its places, the worst.
  float worst_share = 1;
  /// The mean over each place's neighbourhood.
  Pool pool = std::identity();
  /// Whether good samples stray more at some places than at others.
  bool places_differ = true;
  /// In the score. At 0 it counts only where it is far past what good samples show.
  float weight = 1;
  /// Whether its places move with a registration.
  bool is_registered = true;
  /// For each place, 1 if it counts, and else 0. If it is empty, all do.
  Row inside = {};
};

/// Brings samples to where the good ones lie, before they are compared.
class Registration {
public:
  static constexpr Index move_count = 3;
  struct Found {
    Mat samples;
    /// How far each was moved, as levels.
    Mat moves;
  };

  Registration() = default;
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  virtual ~Registration() = default;
  [[nodiscard]] virtual Found operator()(const Mat& samples) const = 0;
  /// A map of a registered sample, where the sample itself has each place.
  [[nodiscard]] virtual Row moved_back(const Row& map, const ImageShape& grid,
                                       const Row& move) const = 0;
};

/// What an inspector looks at.
struct DetectorConfig {
  /// The first has a weight of 1, and none with less makes the map of errors finer.
  std::vector<Inspected> views;
  /// Gives logarithms that may be neither too high nor too low, if it is set.
  std::function<Mat(const Mat& samples)> levels = {};
  /// If they are set: learns from good samples how to register, or nothing; and opens that.
  std::function<State(const Mat& good)> learn_registration = {};
  std::function<std::shared_ptr<const Registration>(const State&)> registration = {};
  /// A sample is compared with so many good ones at most, since each costs time.
  Index most_references = 1000;
};

/// Given a row's difference from its fit, and that fit, returns the part that is to count.
using Excuse = std::function<Row(const Row& difference, const Row& fit)>;

/// The error term of the robust fit.
Inspected::Explain by_robust_fit(Index channels, const Inspected::Pool& pool,
                                 const Excuse& excuse = {});
/// The difference from the mean of a few nearest good rows.
Inspected::Errors by_neighbours(const Inspected::Good& good, State& learned);
/// The difference from the mean of all.
Inspected::Explain by_mean(const Excuse& excuse);
/// One place: the distance within the good rows' subspace and that from it, which SIMCA (Wold 1976)
/// adds. An axis counts as within if it has more than 1 / n of their variance, times the `ridge`.
Inspected::Explain by_subspace(float ridge);
/// A row holds `width` values for one place after another. Each place's error is Mahalanobis's
/// distance from all places of the good rows, so a pattern may lie anywhere.
Inspected::Explain by_any_place(Index width);

/// For each of the rows' equal `parts`: the logarithms of its deviation, which follows the gain,
/// and of its root mean square, which also follows the offset.
Mat gains_and_offsets(const MatRef& rows, Index parts = 1);

} // namespace vicinal
