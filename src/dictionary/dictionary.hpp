#pragma once

#include "numeric/classes.hpp"
#include "numeric/convergence.hpp"

namespace vicinal {

/// Atoms, each of which belongs to a class.
struct Dictionary {
  Mat atoms;
  Classes classes;
};

/// Each class's k-means centres, in order of class. A class with no more samples than
/// `atoms_per_class` keeps them as they are.
Dictionary cluster_classes(const View& samples, const Classes& classes, Index atoms_per_class,
                           int seed);

struct DictionaryStep {
  float alpha;
  float gamma;
  int max_sweeps;
};

/// Runs the low-rank step for each class. `codes` are all samples' codes on all atoms, needed only
/// for the discriminative term. A class with an atom per sample ties each to its own; another
/// codes each sample on its 5 nearest atoms of the class.
Convergence update_dictionary(Dictionary& dictionary, const View& samples, const Classes& classes,
                              const Codes& codes, DictionaryStep step);

} // namespace vicinal
