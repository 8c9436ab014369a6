#pragma once

#include "base/platform/platform.hpp"

#include <filesystem>
#include <functional>
#include <iosfwd>

namespace vicinal {

/// Throws unless a file could be written there.
void require_writable(const std::filesystem::path& path);

/// Throws if the name ends as another format's than `ending`, which would mislead whatever opens
/// it.
void require_ending(const std::filesystem::path& path, std::string_view ending);
/// Also throws if a file with some content is there, unless it `is_own`: an earlier such output.
void require_own(const std::filesystem::path& path, std::string_view ending,
                 const std::function<bool()>& is_own);

/// Where the links lead, even if nothing is there yet.
std::filesystem::path followed(std::filesystem::path path);

/// A device, a pipe or an open descriptor such as /dev/stdout, which is added to and not replaced.
bool is_stream(const std::filesystem::path& path);

/// Writes to a temporary file beside `path`, and renames that once it is safely on disk. Whatever
/// fails, the old file stays whole. Symbolic links, the permissions and, where it may, the owner
/// stay. Another hard link keeps the old contents.
void write_atomically(const std::filesystem::path& path,
                      const std::function<void(std::ostream&)>& write);

/// Removes the temporary file of a write that is under way. A signal handler may call it.
void abandon_write();

} // namespace vicinal
