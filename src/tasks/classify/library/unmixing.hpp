#pragma once

#include "numeric/classes.hpp"

namespace vicinal {

/// A signal as a sum of references.
struct Mixture {
  Indices references;
  /// How many times each reference it holds.
  Row amounts;
  /// As a share of the energy of its slopes or of its bands, whichever is more.
  float unexplained = 1;
  /// How many times more its best class would leave alone.
  float gain = 1;
};

/// Non-negative sparse coding on slopes, which ignore the baseline and keep the scale.
class Unmixer {
public:
  Unmixer(Mat references, Classes classes, float peak_width);

  /// What a signal lacks is left out.
  [[nodiscard]] std::vector<Mixture> operator()(const Mat& signals) const;
  [[nodiscard]] const Mat& references() const { return references_; }
  /// Each class's share of the mixture.
  [[nodiscard]] Row shares(const Mixture& mixture) const;

private:
  struct Problem;

  [[nodiscard]] Mat slopes(const MatRef& signals, float scale) const;
  void gather_candidates(std::vector<Problem>& problems) const;
  void prune(Problem& problem) const;
  [[nodiscard]] Mixture measured(const Problem& problem, const Row& signal) const;

  Mat references_;
  Classes classes_;
  float peak_width_;
  Mat atoms_; // their slopes, of unit length
};

} // namespace vicinal
