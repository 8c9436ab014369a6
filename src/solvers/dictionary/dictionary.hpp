#pragma once

#include "numeric/classes.hpp"
#include "numeric/convergence.hpp"

#include <functional>

namespace vicinal {

/// Atoms, each of which belongs to a class.
struct Dictionary {
  Mat atoms;
  Classes classes;
};

/// The atoms of each class in turn.
Dictionary join_classes(const std::vector<Mat>& atoms);

/// Each class's k-means centres, in order of class. A class with no more samples than
/// `atoms_per_class` keeps them as they are.
Dictionary cluster_classes(const MatRef& samples, const Classes& classes, Index atoms_per_class,
                           int seed);

struct DictionaryStep {
  float alpha;
  float gamma;
  int max_sweeps;
  /// Codes a class's samples on its own atoms, where those are fewer.
  std::function<Mat(const Mat& samples, const Mat& atoms)> own_codes;
};

/// Runs the low-rank step for each class. `codes` are all samples' codes on all atoms, needed only
/// for the discriminative term. A class with an atom per sample ties each to its own.
Convergence update_dictionary(Dictionary& dictionary, const MatRef& samples, const Classes& classes,
                              const Codes& codes, const DictionaryStep& step);

} // namespace vicinal
