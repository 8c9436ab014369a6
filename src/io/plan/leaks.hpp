#pragma once

#include "io/plan/study.hpp"

namespace vicinal {

/// Finds the columns that would give a table's first target away.
class Leaks {
public:
  /// Whether each of a column's few values goes with one of the target.
  enum class Mirror : std::uint8_t {
    no,
    restates,
    /// With words of its own under a heading of its own, it may be a perfect feature.
    in_own_words
  };

  Leaks(const ReadOptions& options, const Study& data) : options_(options), data_(data) {}

  [[nodiscard]] Mirror mirror(Index column) const;
  /// Whether it names specimens that each have one target: by codes such as B12, by many names, or
  /// by numbering them in turn.
  [[nodiscard]] bool names_specimens(Index column, bool is_category) const;
  /// Whether it names the units of a test of wear or life: each has a run of rows of its own
  /// length, which another column counts.
  [[nodiscard]] bool names_units(Index column) const;
  /// Throws if labels that came apart are one of those columns.
  void refuse_given_target(const Indices& columns) const;

private:
  [[nodiscard]] bool has_given_labels() const;
  /// The column's cells beside the target's. There are none without a target.
  [[nodiscard]] Specimens beside_target(Index column) const;

  const ReadOptions& options_;
  const Study& data_;
};

} // namespace vicinal
