#pragma once

#include "io/formats/files.hpp"
#include "numeric/axis.hpp"

namespace vicinal {

/// One signal, as an instrument writes it.
struct Trace {
  Axis axis;
  std::vector<double> values;
  /// Which of several columns was read, if there was a choice.
  std::string choice = {};
  /// What the file calls its axis and its values, which may name their units.
  std::string axis_heading = {};
  std::string value_heading = {};
  /// It is the dark or the lamp, which an instrument saves beside the sample.
  bool is_background = false;
  /// Where on a map it was taken.
  std::string place = {};
  /// The kind and name of what else the file holds.
  std::vector<std::pair<std::string, std::string>> skipped = {};

  /// Drops the points without a value, and joins those at one place. Throws unless the rest lie in
  /// order.
  void tidy();
};

/// What to tell the user, if the file is in an instrument maker's binary format, or a list of
/// peaks. Else empty.
std::string vendor_refusal(std::string_view start, const fs::path& path);

bool is_jcamp(std::string_view start);
/// One for each block of data.
std::vector<Trace> read_jcamp(const fs::path& path);

/// How many, if the text has a run of lines that are each a few numbers. Else 0.
Index columns_of_numbers(const fs::path& path);
/// Of text or a small workbook with a place and a value on each line, below any header. Among more
/// columns, their names must tell, or `column` give the values' name or number. Columns x and y
/// make it a map, with a spectrum for each point.
std::vector<Trace> read_columns(const fs::path& path, const std::string& column = {});

/// Such as "Wavenumber (cm-1)".
bool names_axis(const std::string& name);

} // namespace vicinal
