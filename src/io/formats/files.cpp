#include "io/formats/files.hpp"

#include "base/fail.hpp"
#include "base/reach.hpp"
#include "io/formats/decoders.hpp"

#include <algorithm>
#include <fstream>
#include <set>

namespace vicinal {

namespace {

ByteStream open_plain(const fs::path& path) {
  const auto file = std::make_shared<std::ifstream>(within_reach(path), std::ios::binary);
  if (!*file) {
    fail<FileError>("cannot open ", path.string(), ": ", std::generic_category().message(errno));
  }
  return [file](Index size) {
    std::string bytes(size, '\0');
    bytes.resize(file->read(bytes.data(), size).gcount());
    if (file->bad()) {
      fail<FileError>("cannot read the file: ", std::generic_category().message(errno));
    }
    return bytes;
  };
}

/// Where two names first differ inside whole numbers, the shorter number is the smaller. After a
/// leading zero, the one with more zeros is.
bool comes_before(std::string_view a, std::string_view b) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t differs = std::ranges::mismatch(a, b).in1 - a.begin();
  const std::size_t start = a.substr(0, differs).find_last_not_of(digits) + 1;
  const auto number_in = [&](std::string_view name) {
    return name.substr(start, name.find_first_not_of(digits, start) - start);
  };
  const std::string_view x = number_in(a);
  const std::string_view y = number_in(b);
  if (x.empty() || y.empty() || x.size() == y.size()) {
    return a < b;
  }
  if (x[0] != '0' && y[0] != '0') {
    return x.size() < y.size();
  }
  const std::string_view shorter = x.size() < y.size() ? x : y;
  const bool only_zeros =
      shorter.size() == differs - start && shorter.find_first_not_of('0') == std::string_view::npos;
  return only_zeros ? x.size() > y.size() : a < b;
}

} // namespace

void cut_short() { fail("the file is cut short or damaged; copy or download it again"); }

ByteSource::ByteSource(std::function<ByteStream()> open, Index most_bytes)
    : cursor_(std::make_shared<Cursor>(Cursor{std::move(open)})), most_bytes_(most_bytes) {}

ByteSource::ByteSource(const fs::path& path) : ByteSource({}, 0) {
  constexpr Index best_deflate_ratio = 1032;
  const bool gzipped = open_plain(path)(2) == "\x1F\x8B";
  cursor_->open = [=] { return gzipped ? open_gzip(path) : open_plain(path); };
  most_bytes_ = static_cast<Index>(fs::file_size(path)) * (gzipped ? best_deflate_ratio : 1);
}

std::string ByteSource::read(Index size) const {
  constexpr Index piece = Index{1} << 24; // so that a size that is only claimed takes no memory
  if (!cursor_->stream) {
    cursor_->stream = cursor_->open();
  }
  // One byte more than there can be makes a stream reach its end, and verify its checksum.
  size = std::min(size, most_bytes_ + 1);
  std::string bytes = cursor_->stream(std::min(size, piece));
  for (Index asked = piece; std::ssize(bytes) == asked && asked < size; asked += piece) {
    bytes += cursor_->stream(std::min(size - asked, piece));
  }
  cursor_->position += std::ssize(bytes);
  return bytes;
}

std::string ByteSource::read_at(Index offset, Index size) const {
  if (offset < cursor_->position) {
    *cursor_ = {cursor_->open};
  }
  while (cursor_->position < offset) {
    if (read(std::min<Index>(offset - cursor_->position, 1 << 20)).empty()) {
      cut_short();
    }
  }
  std::string bytes = read(size);
  if (std::ssize(bytes) != size) {
    cut_short();
  }
  return bytes;
}

std::vector<fs::path> sorted_entries(const fs::path& folder) {
  std::vector<fs::path> entries(fs::directory_iterator(within_reach(folder)), {});
  std::ranges::sort(entries, comes_before, [](const fs::path& path) { return path.string(); });
  return entries;
}

bool is_hidden(const fs::path& path) {
  const std::string name = path.filename().string();
  static const std::set<std::string> of_drives{
      "__macosx",           "@eadir",       "@__thumb",
      "#recycle",           "#snapshot",    "@recycle",
      "@recently-snapshot", "$recycle.bin", "system volume information",
      "lost+found"};
  return name.starts_with('.') || of_drives.contains(lower_case(name));
}

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

} // namespace vicinal
