#pragma once

#include <filesystem>
#include <vector>

// The app's commands may open only what lies below some folders, whatever a file or a link names.
namespace vicinal {

/// Whether the path is that folder or lies below it, once its links are resolved.
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder);

/// Holds for the whole process, so only the command may call it, and before any work.
void confine_to(const std::vector<std::filesystem::path>& folders);
bool is_confined();
/// Returns the path, or throws if it lies outside those folders.
std::filesystem::path within_reach(const std::filesystem::path& path);

} // namespace vicinal
