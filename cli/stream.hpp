#pragma once

#include "io/ingest/read.hpp"

namespace vicinal::cli {

/// The next line of standard input, or nothing at its end. Throws if it cannot be read, or is past
/// the limit.
std::optional<std::string> next_line();

/// Reads the one sample of a line: a row of cells, which is called by its `number`, or else a path.
Reading read_line(const std::string& line, Index number, const ReadOptions& options);

} // namespace vicinal::cli
