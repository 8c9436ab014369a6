#pragma once

#include "io/formats/grid.hpp"

namespace vicinal {

/// The lines of a file, with any kind of line end. Their encoding is checked where words are used.
class LineReader {
public:
  explicit LineReader(const fs::path& path);

  /// The line lasts until the next call.
  std::optional<std::string_view> next_view();
  std::optional<std::string> next() { return std::optional<std::string>(next_view()); }
  /// The number of the last line that was given, from 1.
  [[nodiscard]] Index number() const { return number_; }
  /// In all lines so far.
  [[nodiscard]] Index bytes() const { return bytes_; }

private:
  ByteSource source_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t feed_ = 0; // the next line feed, or the end of the buffer
  Index number_ = 0;
  Index bytes_ = 0;
  bool has_ended_ = false;
};

/// The cells of one line, which ends any quote. The separator ' ' stands for any run of blanks.
Record split_line(std::string_view line, char separator);

/// The separator that gives the most lines one width, and makes numbers of their cells. It is '\n'
/// if each line is one cell.
char find_separator(const fs::path& path);

/// CSV, TSV and their like, without their blank rows.
Grid text_grid(const fs::path& path, char separator);

} // namespace vicinal
