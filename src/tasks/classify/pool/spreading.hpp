#pragma once

#include "tasks/classify/pool/graph.hpp"

namespace vicinal {

/// Each sample's share in each class. Labels spread along the graph, and then the surest guesses
/// teach a metric and a kernel classifier, round by round.
Mat class_shares(const PoolGraph& graph, const Classes& given, Random& random);

/// The given classes, and the best guess where there is none.
Classes completed_classes(const Mat& shares, Classes given);

/// An estimate of the share of the guesses that are wrong.
float guess_error(const PoolGraph& graph, const Classes& given, const Classes& guessed,
                  Random& random);

/// Greedily, the unlabelled samples that bring the pool nearest to a labelled one, along the graph.
/// Where some classes are known, the doubtful parts of the pool count more.
Indices best_to_label(const PoolGraph& graph, const Classes& given, Index count, Random& random);

} // namespace vicinal
