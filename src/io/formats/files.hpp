#pragma once

#include "vicinal/matrix.hpp"

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

namespace vicinal {

namespace fs = std::filesystem;

/// Gives the next bytes, fewer than `size` only at the end.
using ByteStream = std::function<std::string(Index size)>;

[[noreturn]] void cut_short();

/// Reads bytes from any place. Copies share their position.
class ByteSource {
public:
  /// Decompresses the file if it is gzipped.
  explicit ByteSource(const fs::path& path);
  /// A stream only goes forwards, so going back calls `open` again.
  ByteSource(std::function<ByteStream()> open, Index most_bytes);

  /// Fewer than `size` bytes only at the end.
  [[nodiscard]] std::string read(Index size) const;
  /// Throws if the file ends first.
  [[nodiscard]] std::string read_at(Index offset, Index size) const;
  /// No fewer than the bytes that the file can hold.
  [[nodiscard]] Index most_bytes() const { return most_bytes_; }

private:
  struct Cursor {
    std::function<ByteStream()> open;
    ByteStream stream = {};
    Index position = 0;
  };

  std::shared_ptr<Cursor> cursor_;
  Index most_bytes_;
};

/// In natural order: s2 before s10.
std::vector<fs::path> sorted_entries(const fs::path& folder);

bool is_hidden(const fs::path& path);

std::string lower_case(std::string text);
inline std::string extension_of(const fs::path& path) {
  return lower_case(path.extension().string());
}

} // namespace vicinal
