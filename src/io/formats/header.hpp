#pragma once

#include "io/formats/outline.hpp"

namespace vicinal {

struct Heading {
  /// The places of the rows that name the columns, the main one first.
  Indices rows;
  /// The place of the first sample.
  Index start;
};

/// Finds the header among a table's first rows, where `start` is the first that holds numbers.
Heading find_header(std::span<const Record> rows, Index start, const std::vector<bool>& numeric,
                    const OutlineHints& hints);

/// The names on a header's line, fitted to the table's width if they can be.
Labels names_on(const Record& row, Index width);

} // namespace vicinal
