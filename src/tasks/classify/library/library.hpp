#pragma once

#include "tasks/classify/classifier.hpp"

// A classifier's samples as a library: its hit list, and mixtures of its substances.
namespace vicinal {

std::vector<std::vector<Match>> find_matches(const Classifier& model, MatrixView samples,
                                             Index count);
Mixtures find_mixtures(const Classifier& model, MatrixView samples);
/// Finds the spectra that several classes explain much better than one, and shares their
/// probabilities among those.
void share_among_parts(const Classifier& model, const Mat& signals, Findings& found);

/// A signal as it was unmixed, and by class what each substance adds to it.
struct Parts {
  Row signal;
  std::map<Index, Row> curves;
  Row shares;
};
Parts parts_of(const Classifier& model, const Row& signal);

} // namespace vicinal
