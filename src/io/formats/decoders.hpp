#pragma once

#include "base/unicode.hpp"
#include "io/formats/array.hpp"
#include "io/formats/files.hpp"
#include "io/formats/picture.hpp"

#include <map>

// The work that we leave to libraries. src/system does it with the system's, for the command and
// the C++ library; python/decoders.cpp does it with Python's. All else about reading is written
// once.
namespace vicinal {

/// Decompresses a file.
ByteStream open_gzip(const fs::path& path);

struct ZipEntry {
  std::string name;
  Index size;
  std::function<ByteStream()> open;
};
std::vector<ZipEntry> list_zip(const fs::path& path);

/// Calls `ended` at the end of each element, with its name and the text directly in it.
using XmlAttributes = std::map<std::string, std::string>;
using XmlVisitor =
    std::function<void(const std::string& name, const XmlAttributes&, const std::string& text)>;
void parse_xml(const ByteStream& stream, const XmlVisitor& ended);

/// A variable of a MAT file, or a part of one.
struct MatValue {
  /// The values. A cell or a struct has only a name and a shape here.
  Array array;
  /// A cell's items, or each field of each element of a struct in turn.
  std::vector<MatValue> children = {};
  Labels fields = {};
};
inline constexpr const char* matlab_object =
    "a MATLAB object such as a table, string or categorical: save double(x) or cellstr(x)";
inline constexpr const char* damaged_variable = "damaged or cut short";
/// A variable that cannot be read says so in its `unread`.
std::vector<MatValue> decode_mat(const fs::path& path);

/// Every page of a TIFF, and the first frame of any other format. `format` is that of
/// `picture_format`, and not PNM.
std::vector<Picture> decode_pictures(std::string_view bytes, const std::string& format);

struct Sound {
  Index channels;
  double rate;
  /// As many as the file declares.
  Index points;
  /// The next points, from -1 to 1 and each with all its channels: fewer only at the end.
  std::function<std::vector<float>(Index count)> read;
};
/// Opens a WAV or FLAC file.
Sound decode_sound(const fs::path& path);

/// Grey or colour pixels, a row for each line, as a `data:` address that a page can hold.
std::string jpeg_address(const Mask& lines, int channels);

/// A file of that format, without loss where it allows; nothing if it cannot hold such pixels.
std::optional<std::string> encode_pixels(const Picture& picture, const std::string& format);
/// Borrows grey or colour pixels with a row for each line.
inline Picture picture_of_lines(const Mask& lines, int channels) {
  return {{lines.rows(), lines.cols() / channels, channels},
          Picture::Depth::byte,
          {std::shared_ptr<void>(), lines.data()}};
}

/// One line of text, as the ink at each pixel from 0 to 255.
Mask lettering(const std::string& text);

} // namespace vicinal
