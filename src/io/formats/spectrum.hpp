#pragma once

#include "io/formats/files.hpp"
#include "numeric/axis.hpp"
#include "vicinal/dataset.hpp"

namespace vicinal {

/// One signal, as a text file holds it.
struct Trace {
  Axis axis;
  std::vector<double> values;
  /// What the file calls its axis and its values, which may name their units.
  std::string axis_heading = {};
  std::string value_heading = {};
  /// The trace is the dark or the lamp, which an instrument saves beside the sample.
  bool is_background = false;

  /// Drops the points without a value, and joins those at one place. Throws unless most of the rest
  /// lie in order.
  void tidy();
};

/// The plan of a file's spectra on one axis. Their values are read only when they are asked for.
struct Spectra {
  static Spectra of(Trace trace);
  [[nodiscard]] Trace trace(Index k) const {
    return {axis, values(k), axis_heading, value_heading};
  }

  Axis axis;
  Index count;
  /// Gives a spectrum by its number, from 0. What the instrument did not measure is NaN.
  std::function<std::vector<double>(Index)> values;
  std::string axis_heading = {};
  std::string value_heading = {};
  /// Set if they are a map.
  std::function<Place(Index)> place = {};
  /// Which of several columns or blocks was read, if there was a choice.
  std::string choice = {};
  /// The kind and name of what else the file holds.
  std::vector<std::pair<std::string, std::string>> skipped = {};
  /// What a library calls each, if it does.
  Labels names = {};
  /// False if the file gives no places, so that the axis only numbers the points.
  bool has_places = true;
};

/// A line in the list of formats whose content shows that they hold spectra.
struct SpectrumFormat {
  /// `start` is the first bytes of the file.
  bool (*is_mine)(std::string_view start, const fs::path& path);
  /// `variable` is the block to read, unless it is empty.
  std::vector<Spectra> (*read)(const fs::path& path, const std::string& variable);
};

/// Whether it is in one of those, or in one that is refused by name.
bool has_spectrum_format(const fs::path& path);
/// By that format, or else as `read_columns` does. Each axis only rises, or only falls.
std::vector<Spectra> read_spectra(const fs::path& path, const std::string& variable,
                                  char decimal = 0);

bool is_jcamp(std::string_view start);
/// One for each block of data.
std::vector<Trace> read_jcamp(const fs::path& path);

/// The header that describes this file of values, if there is one.
std::optional<fs::path> envi_header_of(const fs::path& path);

/// How many, if the text has a run of lines that are each a few numbers. Else 0, or this for a map
/// with its axis on the first line, and then x, y and a spectrum on each.
Index columns_of_numbers(const fs::path& path);
inline constexpr Index wide_map_columns = std::numeric_limits<Index>::max();
/// Reads a wide map, or text or a small workbook with a place and a value on each line. Among more
/// columns, their names must tell, or `column` give the values' name or number. Columns x and y
/// make it a map, with a spectrum for each point.
std::vector<Spectra> read_columns(const fs::path& path, const std::string& column, char decimal);

} // namespace vicinal
