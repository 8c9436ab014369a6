#pragma once

#include "pipeline/method.hpp"
#include "solvers/dictionary/dictionary.hpp"

// What the methods that keep a dictionary share.
namespace vicinal {

inline State atom_state(Dictionary dictionary) {
  State state;
  state.put("atoms", std::move(dictionary.atoms));
  state.put("atom_classes", dictionary.classes);
  return state;
}

/// By default an atom per sample. Returns the number of atoms, at most.
inline Index resolve_atoms(Option<int>& atoms_per_class, const DataStats& stats) {
  resolve(atoms_per_class, static_cast<int>(stats.largest_class));
  limit(atoms_per_class, stats.largest_class, "the size of the largest class");
  return std::min(stats.samples, *atoms_per_class * stats.classes);
}

} // namespace vicinal
