#include "base/fail.hpp"
#include "io/formats/formats.hpp"

#include <map>

namespace vicinal {
namespace {

std::optional<NumberType> idx_type(char code) {
  static const std::map<char, NumberType> types{{0x08, {'u', 1, true}}, {0x09, {'i', 1, true}},
                                                {0x0B, {'i', 2, true}}, {0x0C, {'i', 4, true}},
                                                {0x0D, {'f', 4, true}}, {0x0E, {'f', 8, true}}};
  return types.contains(code) ? std::optional(types.at(code)) : std::nullopt;
}

} // namespace

bool is_idx(std::string_view start) {
  return start.size() >= 4 && start[0] == 0 && start[1] == 0 && idx_type(start[2]) &&
         start[3] >= 1 && start[3] <= 4;
}

Array read_idx(const fs::path& path) {
  const ByteSource source(path);
  const std::string magic = source.read_at(0, 8);
  if (!is_idx(magic)) {
    fail("this is not an IDX file");
  }
  const NumberType type = *idx_type(magic[2]);
  std::vector<double> lengths(magic[3]);
  const Index header = 4 + 4 * std::ssize(lengths);
  NumberType{'u', 4, true}.decode(source.read_at(4, header - 4).data(), lengths);

  Array array{path.filename().string(), {lengths.begin(), lengths.end()}};
  const Index size = array.size();
  if (header + size * type.width > source.most_bytes()) {
    fail("the file is cut short: it should hold ", array.description());
  }
  array.attach(type, [=](Index offset, Index count) {
    std::string bytes = source.read_at(header + offset, count);
    // Reading to the very end also makes gzip verify its checksum.
    if (offset + count == size * type.width && !source.read(1).empty()) {
      fail("the file holds more than its header says");
    }
    return bytes;
  });
  return array;
}

} // namespace vicinal
