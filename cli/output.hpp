#pragma once

#include "vicinal/dataset.hpp"

#include <functional>
#include <iosfwd>

namespace vicinal::cli {

/// Writes the file atomically, or standard output if the path is empty.
void write_output(const std::string& path, const std::function<void(std::ostream&)>& write);

/// Quotes as CSV needs. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_cell(const std::string& text);

/// The file name, or the row counted from 1.
std::string sample_name(const Dataset& batch, Index row, Index before = 0);

/// In any letter case.
bool has_extension(const std::string& path, const char* extension);

void write_npy(std::ostream& out, const Matrix& values);
/// CSV with a header: the samples' names if asked for, the values, and any labels.
void write_table(std::ostream& out, const Dataset& data, bool with_names);

} // namespace vicinal::cli
