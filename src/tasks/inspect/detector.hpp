#pragma once

#include "kinds/kind.hpp"
#include "pipeline/estimator.hpp"
#include "tasks/inspect/scorer.hpp"
#include "tasks/inspect/z_scores.hpp"

#include <list>

namespace vicinal {

/// Measures how far samples lie from one sort of good ones.
class Detector {
public:
  /// Learns from those rows of the good samples, of which a model will keep the `most_kept`. Its
  /// `z_scores` are still to be learned.
  Detector(const Kind& kind, const CommonOptions& options, const Examples& good,
           const Indices& rows, Index most_kept);
  /// From an earlier one's state, and the rows that were kept.
  Detector(const Kind& kind, const CommonOptions& options, const Examples& good,
           const Indices& rows, const State& state);
  Detector(const Detector&) = delete;
  Detector& operator=(const Detector&) = delete;
  [[nodiscard]] State state() const;

  /// Logarithms: two sizes of each view's errors, and then the levels. The samples are at the
  /// working size, without gaps. A good sample is measured without its group.
  [[nodiscard]] Mat measures_of(const MatRef& samples, const Indices& rows) const;

  struct Assessment {
    /// How many spreads the sample lies past the usual good one.
    float excess;
    /// The excess if the sample's levels were usual, and the excess by each level alone.
    float of_errors;
    Row of_levels;
    /// The root mean square of the views' maps, where the sample itself has each place.
    Row errors;
    /// The error that hardly any good sample would reach in that map.
    float limit;
    /// The sample's mean squared error in the first view, and the good samples' usual one. Both are
    /// 0 where each sort has its own scales.
    float misfit;
    float usual_misfit;

    [[nodiscard]] bool is_foreign() const { return misfit > far_worse * usual_misfit; }
    /// A sort that varies much would pass anything, so it may not judge what a steady one fits
    /// better.
    [[nodiscard]] bool is_better(const Assessment& other) const {
      const auto yields = [](const Assessment& loose, const Assessment& steady) {
        return loose.usual_misfit > far_worse * steady.usual_misfit && loose.misfit > steady.misfit;
      };
      return yields(other, *this) || (excess < other.excess && !yields(*this, other));
    }
    static constexpr float far_worse = 3;
  };
  /// With maps only if there is a `grid` for them.
  [[nodiscard]] std::vector<Assessment> assess(const Mat& samples,
                                               const std::optional<ImageShape>& grid = {}) const;
  /// The finest grid of the views that have at least that weight.
  [[nodiscard]] ImageShape grid(float least_weight) const;

  ZScores z_scores;
  /// Taken off each excess, so that one threshold serves every sort.
  float offset = 0;

private:
  struct Found {
    Mat measures;
    /// Each view's errors, at each place of its own grid.
    std::vector<Mat> maps;
    Mat moves;
    Row misfits = {};
  };

  void open(const DetectorConfig& config, const Examples& good, const Indices& rows,
            const State& errors, bool learns);
  [[nodiscard]] Found measured(const Mat& given) const;
  void join_maps(const Found& found, Index row, const ImageShape& grid, Assessment& own) const;

  State scales_;
  /// What was learned beside the views.
  State learned_;
  std::shared_ptr<const Registration> registration_;
  /// The good samples that others are compared with, once they are registered.
  Mat references_;
  std::list<Scorer> scorers_;
  std::function<Mat(const Mat&)> levels_;
  std::map<std::uint64_t, Scorer::Origin> origins_;
};

/// So many of the rows, in their order. The choice depends only on each sample's own values, so
/// one enrolment after another keeps what a single fit would, and old samples are not worn away.
Indices drawn_from(const MatRef& samples, Indices rows, Index count);

} // namespace vicinal
