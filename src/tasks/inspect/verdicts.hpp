#pragma once

#include "base/message.hpp"
#include "vicinal/dataset.hpp"

// The one rule that says which samples are good.
namespace vicinal {

/// Whether the whole text says good, or faulty. "0.normal", "ok_parts" and "no defect" say good,
/// and "grinding_sound" says neither.
std::optional<bool> says_good(const std::string& text);
/// Whether a name or heading may be meant as a verdict, as "cam1_defect" and "Machine failure" are.
bool hints_at_verdict(const std::string& text);
/// In a column of defects, the good samples' cells are often left empty.
void fill_in_good(Labels& labels, const std::string& heading);

/// What is known before the data is seen.
struct GoodLabels {
  /// As the option `good` has it, or empty.
  std::string asked = {};
  /// The labels that a fit took for good. Unset before a fit.
  std::optional<Labels> learned = {};
};

struct Verdicts {
  /// "good" or "faulty" for each sample, or empty where its label is.
  Labels each;
  /// The labels that mean good, and each sample's place among them, or -1 if it has none of them.
  Labels good_labels;
  std::vector<Index> places;
};

/// By the samples' labels, or else the names of their folders. Throws if a fit cannot tell.
Verdicts verdicts_of(const TrainingSet& data, const GoodLabels& known);

} // namespace vicinal
