#pragma once

#include "numeric/classes.hpp"

#include <string>

namespace vicinal {

/// What good samples show of one measure, which is a logarithm.
struct ZScore {
  std::string name;
  /// A level may be too low as well. An error may not.
  bool is_level;
  /// In the score.
  float weight;
  /// What it may pass its middle by, before it can raise an alarm alone.
  float slack;
  float middle = 0;
  float spread = 1;
};
/// One for each column of measures.
using ZScores = std::vector<ZScore>;

/// With the middles and spreads of these good samples' measures.
ZScores learned(ZScores z_scores, const Mat& measures);

/// For each row of measures, how many spreads it lies past the usual good sample: by the weighted
/// mean of its measures, or by the worst one less a margin, so that the others cannot hide it.
Row excesses(const Mat& measures, const ZScores& z_scores);

/// The excess that each measure would give a row if it were the worst.
Mat excesses_alone(const Mat& measures, const ZScores& z_scores);
/// Each good sample's excess, by z-scores that were learned without its group.
Row left_out_excesses(const Mat& measures, const ZScores& z_scores, const Classes& groups);

/// The excess past which one of so many samples is more likely faulty than good.
float outlying_excess(Index count);
/// The few rows that stand apart from all others, the worst first.
Indices outliers(const Mat& measures, const ZScores& z_scores);
/// The rows of those groups, a third at most, that lie beyond doubt far from the others. A faulty
/// recording has too many windows to count as outliers.
Indices outlying_groups(const Mat& measures, const ZScores& z_scores, const Classes& groups);
/// Whether one of the `far` rows lies so far from the `sound` ones that it is beyond doubt faulty.
bool is_plain_fault(const Mat& measures, const ZScores& z_scores, const Indices& far,
                    const Indices& sound);

} // namespace vicinal
