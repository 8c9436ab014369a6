#pragma once

#include <ctime>
#include <filesystem>
#include <string>

// All that the core needs of the operating system. posix.cpp and windows.cpp each give it.
namespace vicinal {

/// The bytes that this process may have.
double memory_limit();
int available_cores();
std::tm local_time();

/// Opens a shared library by its bare name, such as "onnxruntime". Throws if it cannot.
void* open_library(const std::string& name, int version);
/// A symbol's address in the library, or in any loaded one if `library` is null. Null if not found.
void* find_symbol(void* library, const char* name);

/// Sets a variable of the environment while it lives, unless that is set already.
class DefaultVariable {
public:
  DefaultVariable(const char* name, const char* value);
  DefaultVariable(const DefaultVariable&) = delete;
  DefaultVariable& operator=(const DefaultVariable&) = delete;
  ~DefaultVariable();

private:
  /// Null if it was set already.
  const char* name_;
};

/// Whether the name fits a pattern with * and ?, in any letter case.
bool fits_wildcards(const std::string& pattern, const std::filesystem::path& name);

bool may_write(const std::filesystem::path& path);
/// Makes an empty file where there is none. These two set `errno` where they return false.
bool create_file(const std::filesystem::path& path, bool is_private);
/// Renames the `fresh` file once it is safely on disk. It gets the permissions of a file that it
/// replaces, and the owner too where it may.
bool replace_file(const std::filesystem::path& fresh, const std::filesystem::path& target);
/// A signal handler may call it.
void remove_file(const std::filesystem::path::value_type* path);

/// Keeps other holders from the file at that path, if there is one, even as it is replaced. Only
/// the command takes one, so Windows has none.
class FileLock {
public:
  explicit FileLock(const std::filesystem::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

private:
  int descriptor_ = -1;
};

} // namespace vicinal
