#pragma once

#include "app/http.hpp"

#include <vector>

namespace vicinal::cli {

/// What differs between the native command and the wheel's.
struct Program {
  /// The words that start another such process.
  std::vector<std::string> launcher;
  Serve serve;
};

/// Runs the command, whose name is the first of the `words`, and returns its exit status. It takes
/// over the process's signals, so only a program's `main` may call it.
int run_command(const std::vector<std::string>& words, const Program& program);

} // namespace vicinal::cli
