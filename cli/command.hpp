#pragma once

#include <string>
#include <vector>

namespace vicinal::cli {

/// Runs the command, whose name is the first of the `words`, and returns its exit status. It takes
/// over the process's signals, so only a program's `main` may call it.
int run_command(const std::vector<std::string>& words);

} // namespace vicinal::cli
