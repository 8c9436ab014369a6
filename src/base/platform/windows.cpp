// Windows also has its own of what Linux takes from utf8proc and OpenSSL.
#include "base/fail.hpp"
#include "base/platform/platform.hpp"
#include "base/sha256.hpp"
#include "base/unicode.hpp"

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <thread>
#include <windows.h>
// The headers below need windows.h before them.
#include <bcrypt.h>
#include <shlwapi.h>

namespace vicinal {

double memory_limit() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return static_cast<double>(status.ullTotalPhys);
}

int available_cores() { return std::max(1, static_cast<int>(std::thread::hardware_concurrency())); }

std::tm local_time() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_s(&local, &now);
  return local;
}

void* open_library(const std::string& name, int /*version*/) {
  // Not the working folder, where anyone may have left a file of that name.
  void* library =
      LoadLibraryExA((name + ".dll").c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  if (library == nullptr) {
    fail(name, ".dll could not be loaded");
  }
  return library;
}

void* find_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

DefaultVariable::DefaultVariable(const char* name, const char* value)
    : name_(std::getenv(name) == nullptr ? name : nullptr) {
  if (name_ != nullptr) {
    _putenv_s(name, value);
  }
}

DefaultVariable::~DefaultVariable() {
  if (name_ != nullptr) {
    _putenv_s(name_, "");
  }
}

bool fits_wildcards(const std::string& pattern, const std::filesystem::path& name) {
  return PathMatchSpecW(name.c_str(), std::filesystem::path(pattern).c_str()) != 0;
}

bool may_write(const std::filesystem::path& path) { return _waccess(path.c_str(), W_OK) == 0; }

/// The file inherits its folder's permissions, as is usual on Windows.
bool create_file(const std::filesystem::path& path, bool /*is_private*/) {
  const int descriptor = _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL, _S_IREAD | _S_IWRITE);
  return descriptor >= 0 && _close(descriptor) == 0;
}

bool replace_file(const std::filesystem::path& fresh, const std::filesystem::path& target) {
  const int descriptor = _wopen(fresh.c_str(), _O_WRONLY);
  if (descriptor < 0) {
    return false;
  }
  const bool is_ready = _commit(descriptor) == 0;
  _close(descriptor);
  errno = is_ready ? EACCES : errno; // as when another program has the old file open
  return is_ready &&
         (std::filesystem::exists(target)
              ? ReplaceFileW(target.c_str(), fresh.c_str(), nullptr, 0, nullptr, nullptr)
              : MoveFileExW(fresh.c_str(), target.c_str(), MOVEFILE_WRITE_THROUGH)) != 0;
}

void remove_file(const wchar_t* path) { _wunlink(path); }

std::optional<std::string> composed(const std::string& text) {
  const auto size = static_cast<int>(text.size());
  std::wstring wide(text.size(), L'\0');
  wide.resize(
      MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.data(), size, wide.data(), size));
  std::wstring normal(3 * wide.size(), L'\0'); // the most that form C can grow by
  const int length = NormalizeString(NormalizationC, wide.data(), static_cast<int>(wide.size()),
                                     normal.data(), static_cast<int>(normal.size()));
  return text.empty()  ? text
         : length <= 0 ? std::optional<std::string>()
                       : std::filesystem::path(normal.substr(0, length)).string();
}

Digest sha256_digest(std::string_view bytes) {
  Digest digest{};
  BCRYPT_ALG_HANDLE algorithm = nullptr;
  const bool is_done =
      BCryptOpenAlgorithmProvider(&algorithm, BCRYPT_SHA256_ALGORITHM, nullptr, 0) == 0 &&
      BCryptHash(algorithm, nullptr, 0, reinterpret_cast<PUCHAR>(const_cast<char*>(bytes.data())),
                 static_cast<ULONG>(bytes.size()), digest.data(), digest.size()) == 0;
  BCryptCloseAlgorithmProvider(algorithm, 0);
  if (!is_done) {
    fail("Windows gives no SHA-256");
  }
  return digest;
}

} // namespace vicinal
