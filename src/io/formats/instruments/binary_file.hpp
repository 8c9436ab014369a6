#pragma once

#include "io/formats/array.hpp"
#include "io/formats/files.hpp"
#include "numeric/axis.hpp"

#include <map>

namespace vicinal {

/// Reads from any place in a file. Whatever would lie outside it is an error, before memory is
/// taken. It holds nothing open, so a folder may have any number of them.
class BinaryFile {
public:
  explicit BinaryFile(fs::path path, bool big_endian = false);

  [[nodiscard]] Index size() const { return size_; }
  /// Throws unless so many items of that width lie in the file, from that offset on.
  void require(Index offset, Index count, Index width = 1) const;

  [[nodiscard]] std::string bytes(Index offset, Index count) const;
  /// Up to the first zero.
  [[nodiscard]] std::string text(Index offset, Index most) const;
  /// The kind is that of a `NumberType`.
  [[nodiscard]] std::vector<double> numbers(char kind, Index width, Index offset,
                                            Index count) const;
  [[nodiscard]] double real(Index offset, Index width) const {
    return numbers('f', width, offset, 1)[0];
  }
  [[nodiscard]] Index whole(Index offset, Index width, char kind = 'u') const;

  /// So many even places, whose values would each take that many bytes of the file at least.
  [[nodiscard]] Axis even_axis(double first, double last, Index points, Index width) const;

private:
  fs::path path_;
  Index size_;
  bool big_endian_;
};

/// The heading that a format's code for a unit stands for, or an empty one.
std::string heading_of(const std::map<Index, const char*>& headings, Index code);

} // namespace vicinal
