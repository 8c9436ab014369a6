#pragma once

#include "io/formats/spectrum.hpp"
#include "vicinal/dataset.hpp"

#include <filesystem>
#include <iosfwd>

namespace vicinal {

/// Quotes as CSV needs. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_cell(const std::string& text);

/// The file name, or the row counted from 1.
inline std::string sample_name(const Dataset& batch, Index row, Index before = 0) {
  return std::ssize(batch.names) == batch.samples.rows ? batch.names[row]
                                                       : std::to_string(before + row + 1);
}

/// CSV with a header: the samples' names if asked for, the values, and any labels.
void write_table(std::ostream& out, const Dataset& data, bool with_names);

/// Two columns with a comma between them, or JCAMP-DX.
std::string trace_text(const Trace& trace, bool as_jcamp);

/// Whether a file starts as the NPY, MAT and IDX files of `write_dataset` do.
bool is_written_array(std::string_view start);

/// Writes CSV, NPY, MAT or IDX, as the file's name says. Throws `OptionError` for another name.
void write_dataset(const std::filesystem::path& path, const Dataset& data, bool with_names);

} // namespace vicinal
