#pragma once

#include "io/ingest/collector.hpp"

namespace vicinal::cli {

/// Reads a line of standard input: a row of numbers, which is called `name`, or else a path.
Reading read_line(const std::string& line, const std::string& name, const ReadOptions& options);

} // namespace vicinal::cli
