#include "io/formats/instruments/binary_file.hpp"

#include "base/fail.hpp"
#include "base/reach.hpp"
#include "vicinal/limits.hpp"

#include <fstream>

namespace vicinal {

BinaryFile::BinaryFile(fs::path path, bool big_endian)
    : path_(std::move(path)), size_(static_cast<Index>(fs::file_size(within_reach(path_)))),
      big_endian_(big_endian) {}

void BinaryFile::require(Index offset, Index count, Index width) const {
  if (offset < 0 || count < 0 || width < 1 || offset > size_ || count > (size_ - offset) / width) {
    cut_short();
  }
}

std::string BinaryFile::bytes(Index offset, Index count) const {
  require(offset, count);
  std::string found(count, '\0');
  if (!std::ifstream(path_, std::ios::binary).seekg(offset).read(found.data(), count)) {
    fail<FileError>("cannot read ", path_.string(), ": ", std::generic_category().message(errno));
  }
  return found;
}

std::string BinaryFile::text(Index offset, Index most) const {
  const std::string all = bytes(offset, most);
  return all.substr(0, all.find('\0'));
}

std::vector<double> BinaryFile::numbers(char kind, Index width, Index offset, Index count) const {
  require(offset, count, width);
  std::vector<double> found(count);
  NumberType{kind, width, big_endian_}.decode(bytes(offset, count * width).data(), found);
  return found;
}

Index BinaryFile::whole(Index offset, Index width, char kind) const {
  constexpr double largest = 0x1p52; // past any file's size, and far from an overflow
  return static_cast<Index>(std::clamp(numbers(kind, width, offset, 1)[0], -largest, largest));
}

Axis BinaryFile::even_axis(double first, double last, Index points, Index width) const {
  require(0, points, width);
  if (points > limits::features) {
    fail("the spectrum is past the limit of ", limits::features, " points");
  }
  const RowD places = RowD::LinSpaced(points, first, last);
  return {places.begin(), places.end()};
}

std::string heading_of(const std::map<Index, const char*>& headings, Index code) {
  return headings.contains(code) ? headings.at(code) : "";
}

} // namespace vicinal
