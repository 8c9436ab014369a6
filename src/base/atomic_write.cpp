#include "base/atomic_write.hpp"

#include "base/fail.hpp"

#include <algorithm>
#include <atomic>
#include <fcntl.h>
#include <fstream>
#include <random>
#include <set>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace vicinal {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> unfinished_file = nullptr;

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

/// Where the links lead, even if nothing is there yet.
fs::path followed(fs::path path) {
  std::error_code absent;
  for (int links = 0; links < 40 && fs::is_symlink(path, absent); ++links) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

/// A new file that is removed again, unless it has been renamed.
struct Temporary {
  Temporary(const fs::path& folder, mode_t mode)
      : path(folder / concat(".vicinal-", std::random_device()(), ".tmp")) {
    unfinished_file = path.c_str();
    descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  }
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() {
    if (descriptor >= 0) {
      ::close(descriptor);
      ::unlink(path.c_str());
    }
    unfinished_file = nullptr;
  }

  fs::path path;
  int descriptor;
};

} // namespace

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
      (::access(target.c_str(), W_OK) != 0 || (status.permissions() & anyone) == fs::perms::none)) {
    refuse("it is read-only");
  }
  if (::access((fs::absolute(target).parent_path() / ".").c_str(), W_OK) != 0) {
    refuse("its folder is missing or read-only");
  }
}

void require_ending(const fs::path& path, std::string_view ending) {
  static const std::set<std::string> known{
      ".csv",     ".tsv", ".json", ".xml",  ".html", ".md",   ".tex", ".pdf", ".svg",
      ".png",     ".jpg", ".tif",  ".xlsx", ".xls",  ".ods",  ".npy", ".npz", ".mat",
      ".parquet", ".idx", ".h5",   ".pkl",  ".onnx", ".arff", ".zip", ".gz",  ".vicinal"};
  std::string own = path.extension();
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
  struct stat old {};
  const bool replaces = ::stat(target.c_str(), &old) == 0;
  const Temporary temporary(target.parent_path(), replaces ? 0600 : 0666);
  if (temporary.descriptor < 0) {
    cannot_write(path);
  }
  write_file(temporary.path, std::ios::out, path, write);
  if (::fsync(temporary.descriptor) != 0) {
    cannot_write(path);
  }
  if (replaces) { // only the superuser may give a file away, but a member may keep its group
    std::ignore = ::fchown(temporary.descriptor, old.st_uid, old.st_gid) == 0 ||
                  ::fchown(temporary.descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
  }
  if ((replaces && ::fchmod(temporary.descriptor, old.st_mode & 0777U) != 0) ||
      ::rename(temporary.path.c_str(), target.c_str()) != 0) {
    cannot_write(path);
  }
}

void abandon_write() {
  if (const char* path = unfinished_file) {
    ::unlink(path);
  }
}

FileLock::FileLock(const fs::path& path) {
  while (!is_stream(path) && (descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) >= 0) {
    struct stat held {};
    struct stat named {};
    // The holder that we waited for may have put a new file in this one's place.
    if (::flock(descriptor_, LOCK_EX) != 0 || ::fstat(descriptor_, &held) != 0 ||
        ::stat(path.c_str(), &named) != 0 || held.st_ino == named.st_ino) {
      return;
    }
    ::close(descriptor_);
  }
}

FileLock::~FileLock() {
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
}

} // namespace vicinal
