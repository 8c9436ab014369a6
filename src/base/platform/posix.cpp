#include "base/atomic_write.hpp"
#include "base/fail.hpp"
#include "base/platform/platform.hpp"

#include <algorithm>
#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fstream>
#include <sched.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

namespace vicinal {

double memory_limit() {
  double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
  if (double container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container) {
    bytes = std::min(bytes, container);
  }
  return bytes;
}

int available_cores() {
#ifdef __linux__
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return CPU_COUNT(&allowed);
  }
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

std::tm local_time() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  return local;
}

void* open_library(const std::string& name, int version) {
  void* library = dlopen(concat("lib", name, ".so.", version).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    fail(dlerror());
  }
  return library;
}

void* find_symbol(void* library, const char* name) {
  return dlsym(library != nullptr ? library : RTLD_DEFAULT, name);
}

DefaultVariable::DefaultVariable(const char* name, const char* value)
    : name_(std::getenv(name) == nullptr ? name : nullptr) {
  setenv(name, value, 0);
}

DefaultVariable::~DefaultVariable() {
  if (name_ != nullptr) {
    unsetenv(name_);
  }
}

bool fits_wildcards(const std::string& pattern, const std::filesystem::path& name) {
  return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

bool may_write(const std::filesystem::path& path) { return ::access(path.c_str(), W_OK) == 0; }

bool create_file(const std::filesystem::path& path, bool is_private) {
  const int descriptor =
      ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_private ? 0600 : 0666);
  return descriptor >= 0 && ::close(descriptor) == 0;
}

bool replace_file(const std::filesystem::path& fresh, const std::filesystem::path& target) {
  const int descriptor = ::open(fresh.c_str(), O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0) {
    return false;
  }
  bool is_ready = ::fsync(descriptor) == 0;
  if (struct stat old{}; is_ready && ::stat(target.c_str(), &old) == 0) {
    // Only the superuser may give a file away, but a member may keep its group.
    std::ignore = ::fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                  ::fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
    is_ready = ::fchmod(descriptor, old.st_mode & 0777U) == 0;
  }
  ::close(descriptor);
  return is_ready && ::rename(fresh.c_str(), target.c_str()) == 0;
}

void remove_file(const char* path) { ::unlink(path); }

FileLock::FileLock(const std::filesystem::path& path) {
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
