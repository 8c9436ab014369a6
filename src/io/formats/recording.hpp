#pragma once

#include "io/formats/files.hpp"
#include "numeric/matrix.hpp"
#include "vicinal/dataset.hpp"

namespace vicinal {

/// A file of sound or of a sensor's values, which is read piece by piece.
struct Recording {
  Index channels;
  /// Points a second, or 0 if the file does not say.
  double rate;
  /// The next points, with a row for each: fewer than `count` only at the end.
  std::function<Mat(Index count)> next;
  /// Whether its format is one of sound, and whether its points lie on another axis than time.
  bool is_sound = false;
  bool has_axis = false;
  /// The channels' names, if the file has any.
  Labels names = {};
};

/// The points a second that a column of that name shows, or 0 unless it holds times.
double rate_of(const std::string& name, const std::vector<double>& values);

/// Whether a file starts as WAV or FLAC does.
bool is_sound(std::string_view start);
bool names_sound(const fs::path& path);

/// Opens WAV or FLAC, text with a line for each point, or a file of arrays. In the last, a
/// `variable` that is not empty is the end of the names to read. `decimal` is '.', ',' or 0. Throws
/// if the file is no recording.
Recording open_recording(const fs::path& path, const std::string& variable, char decimal);

} // namespace vicinal
