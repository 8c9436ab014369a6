#pragma once

#include "vicinal/option.hpp"

// The groups of options that presets and candidates set together.
namespace vicinal {

inline Settings with_metric(const char* name, double shrinkage) {
  return {{"metric", name}, {"shrinkage", shrinkage}};
}

inline Settings with_shortlist(int atoms, double sigma, double locality) {
  return {{"n_neighbors", atoms}, {"sigma", sigma}, {"locality", locality}};
}

} // namespace vicinal
