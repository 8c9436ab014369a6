#include "base/reach.hpp"

#include "base/atomic_write.hpp"
#include "base/fail.hpp"

#include <algorithm>

namespace vicinal {
namespace {

std::vector<std::filesystem::path> reachable_folders;

} // namespace

bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
  std::error_code unresolved;
  const auto own = weakly_canonical(absolute(followed(path)), unresolved);
  const auto top = canonical(folder);
  return !unresolved && std::ranges::mismatch(top, own).in1 == top.end();
}

void confine_to(const std::vector<std::filesystem::path>& folders) { reachable_folders = folders; }

bool is_confined() { return !reachable_folders.empty(); }

std::filesystem::path within_reach(const std::filesystem::path& path) {
  if (is_confined() &&
      std::ranges::none_of(reachable_folders, std::bind_front(lies_within, path))) {
    fail<FileError>(path.string(),
                    " lies outside the app's folder; start the app in a folder above it");
  }
  return path;
}

} // namespace vicinal
