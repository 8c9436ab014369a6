#pragma once

#include "numeric/classes.hpp"

namespace vicinal {

/// A line for each labelled sample that a model has learned from: two halves of its fingerprint,
/// and its class.
struct Ledger {
  Mat lines = Mat(0, 3);

  [[nodiscard]] Index size() const { return lines.rows(); }
  [[nodiscard]] std::uint64_t fingerprint_of(Index line) const;
  [[nodiscard]] Index class_of(Index line) const { return static_cast<Index>(lines(line, 2)); }
  [[nodiscard]] Row sizes(Index classes) const;

  /// Adds a line for each fingerprint that has a class.
  void enter(const std::vector<std::uint64_t>& fingerprints, const Indices& classes);
  /// `renumbering` gives each class its new number, or -1.
  void renumber(const Indices& renumbering);
};

} // namespace vicinal
