#pragma once

#include "base/message.hpp"
#include "vicinal/model.hpp"

namespace vicinal::cli {

/// Writes the file atomically, or standard output if the path is empty.
void write_output(const std::string& path, const std::function<void(std::ostream&)>& write);

/// Redraws one line of standard error, if that is a terminal.
void show_progress(std::string_view step, double share);
void clear_progress();

/// Replaces control characters, so that a file's text can neither break a line nor steer a
/// terminal.
std::string printable(std::string_view text);

/// With its hints as flags.
std::string worded(const Message& message);

/// The command of those words with each remedy of the message, a line each, ready for a shell.
std::string remedied(const Message& message, const Labels& words);

/// A line with its name and a regressor's range, if the model knows either.
std::string describe_target(const Model& model);

/// "a=1 b=2"
std::string spelled_out(const Settings& settings);

/// What the samples were taken for, what tuning chose and how the solvers ended, a line each.
std::string describe(const Model& model);

} // namespace vicinal::cli
