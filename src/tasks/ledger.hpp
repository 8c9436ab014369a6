#pragma once

#include "numeric/classes.hpp"

#include <functional>

namespace vicinal {

/// A line for each labelled sample that a model has learned from: two halves of its fingerprint,
/// its class, and two halves of the digest of its group's name.
struct Ledger {
  static constexpr Index width = 5;

  Mat lines = Mat(0, width);
  /// For each line, a table's row as it was given, if the model keeps all rows and codes them.
  Mat rows = {};

  [[nodiscard]] Index size() const { return lines.rows(); }
  [[nodiscard]] std::uint64_t fingerprint_of(Index line) const;
  [[nodiscard]] Index class_of(Index line) const { return static_cast<Index>(lines(line, 2)); }
  /// 0 if its group had no name, and negative if the model's file did not keep that.
  [[nodiscard]] Index specimen_of(Index line) const;
  [[nodiscard]] bool has_specimens() const { return (lines.rightCols(2).array() > 0).any(); }
  [[nodiscard]] Row sizes(Index classes) const;
  /// For each of the samples its line, or -1. Copies take a line each.
  [[nodiscard]] Indices lines_of(const MatRef& samples) const;

  /// Adds a line for each sample that has a class.
  void enter(const MatRef& samples, const Indices& classes, const Indices& specimens = {});
  void erase_if(const std::function<bool(Index line)>& goes);
  /// `renumbering` gives each class its new number, or -1.
  void renumber(const Indices& renumbering);
};

/// 47 bits that stand for a group's name, or 0 for a name that only sets one sample apart.
Index digest_of(const std::string& group);

} // namespace vicinal
