#pragma once

#include "tasks/classify/pool/graph.hpp"

namespace vicinal {

/// What is believed of each sample before the graph is asked.
struct Prior {
  Mat probabilities;
  /// From 0 to 1: the power at which they count. The less, the more classes are taken to be of one
  /// size.
  float weight = 0;
};

/// Each sample's share in each class. Labels spread along the graph, and then the surest guesses
/// teach a metric and a kernel classifier, round by round.
Mat class_shares(const PoolGraph& graph, const Classes& given, const Prior& prior, Random& random);

/// The given classes, and the best guess where there is none.
Classes completed_classes(const Mat& shares, Classes given);

/// The share of the guesses that change if other samples of each class get its labels.
float bootstrap_error(const PoolGraph& graph, const Classes& given, const Classes& guessed,
                      const Prior& prior, Random& random);

/// Greedily, the unlabelled samples that bring the pool nearest to a labelled one, along the graph.
/// Where some classes are known, the doubtful parts of the pool count more.
Indices best_to_label(const PoolGraph& graph, const Classes& given, Index count, Random& random);

} // namespace vicinal
