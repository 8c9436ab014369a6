#include "base/atomic_write.hpp"

#include "base/fail.hpp"

#include <algorithm>
#include <atomic>
#include <fstream>
#include <random>
#include <set>

namespace vicinal {
namespace {

namespace fs = std::filesystem;

std::atomic<const fs::path::value_type*> unfinished_file = nullptr;

[[noreturn]] void cannot_write(const fs::path& path) {
  fail<FileError>("cannot write ", path.string(), ": ", std::generic_category().message(errno));
}

void write_file(const fs::path& file, std::ios::openmode mode, const fs::path& shown,
                const std::function<void(std::ostream&)>& write) {
  std::ofstream stream(file, std::ios::binary | mode);
  if (stream) {
    write(stream);
    stream.close();
  }
  if (!stream) {
    cannot_write(shown);
  }
}

/// A new file that is removed again, unless it has been renamed.
struct Temporary {
  Temporary(const fs::path& folder, bool is_private)
      : path(folder / concat(".vicinal-", std::random_device()(), ".tmp")) {
    unfinished_file = path.c_str();
    is_made = create_file(path, is_private);
  }
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() {
    if (is_made) {
      remove_file(path.c_str());
    }
    unfinished_file = nullptr;
  }

  fs::path path;
  bool is_made;
};

} // namespace

fs::path followed(fs::path path) {
  std::error_code absent;
  for (int links = 0; links < 40 && fs::is_symlink(path, absent); ++links) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

bool is_stream(const fs::path& path) {
  std::error_code absent;
  const std::string name = path.lexically_normal().string();
  return name.starts_with("/dev/std") || name.starts_with("/dev/fd/") ||
         name.starts_with("/proc/") || fs::is_other(path, absent);
}

void require_writable(const fs::path& path) {
  if (is_stream(path)) {
    return;
  }
  std::error_code absent;
  const fs::path target = followed(path);
  const fs::file_status status = fs::status(target, absent);
  const auto refuse = [&](const char* reason) {
    fail<FileError>("cannot write ", path.empty() ? "''" : path.string(), ": ", reason);
  };
  if (fs::is_directory(status) || !target.has_filename()) {
    refuse("it needs the name of a file, and not of a folder");
  }
  // The permissions are checked too, since they do not bind the superuser.
  constexpr auto anyone = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if (fs::exists(status) &&
      (!may_write(target) || (status.permissions() & anyone) == fs::perms::none)) {
    refuse("it is read-only");
  }
  if (!may_write(fs::absolute(target).parent_path() / ".")) {
    refuse("its folder is missing or read-only");
  }
}

void require_ending(const fs::path& path, std::string_view ending) {
  static const std::set<std::string> known{
      ".csv",     ".tsv", ".json", ".xml",  ".html", ".md",   ".tex", ".pdf", ".svg",
      ".png",     ".jpg", ".tif",  ".xlsx", ".xls",  ".ods",  ".npy", ".npz", ".mat",
      ".parquet", ".idx", ".h5",   ".pkl",  ".onnx", ".arff", ".zip", ".gz",  ".vicinal"};
  std::string own = path.extension().string();
  std::ranges::transform(own, own.begin(), [](unsigned char c) { return std::tolower(c); });
  if (own != ending && known.contains(own)) {
    fail<OptionError>(path.string(), " would not be a ", own, " file; let its name end in ",
                      ending);
  }
}

void require_own(const fs::path& path, std::string_view ending,
                 const std::function<bool()>& is_own) {
  if (std::error_code absent; !is_stream(path) && fs::is_regular_file(path, absent) &&
                              fs::file_size(path) > 0 && !is_own()) {
    fail<FileError>(path.string(),
                    " is a file of another kind; choose another name, or delete it first");
  }
  require_ending(path, ending);
}

void write_atomically(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  if (is_stream(path)) {
    write_file(path, std::ios::app, path, write);
    return;
  }
  require_writable(path);
  const fs::path target = followed(path);
  std::error_code absent;
  const Temporary temporary(target.parent_path(), fs::exists(target, absent));
  if (!temporary.is_made) {
    cannot_write(path);
  }
  write_file(temporary.path, std::ios::out, path, write);
  if (!replace_file(temporary.path, target)) {
    cannot_write(path);
  }
}

void abandon_write() {
  if (const auto* path = unfinished_file.load()) {
    remove_file(path);
  }
}

} // namespace vicinal
