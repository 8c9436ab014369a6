#pragma once

#include "pipeline/json.hpp"

#include <filesystem>
#include <mutex>

namespace vicinal::cli {

/// Starts the `words` as a process that writes to the files `output`.out and `output`.err. Returns
/// its id, or nothing if there is no such program.
std::optional<int> spawn(const Labels& words, const std::filesystem::path& output);

/// Runs the page's commands, each as a process of its own: so they are the very command that a user
/// would type, and can be cancelled at any point.
class Jobs {
public:
  /// Jobs may touch only the current folder and the `scratch` one.
  Jobs(Labels launcher, std::filesystem::path scratch);

  /// Starts the job of that key, unless that has been done, as before a reload. Waits for it a
  /// moment, and gives its "progress", or its "status", "out", "err" and "remedies".
  Json run(const std::string& key, const Labels& words);
  /// Ends those that are running.
  void cancel();

private:
  struct Job {
    int process;
    std::filesystem::path output;
    std::optional<int> status = {};
  };

  Job polled(const std::string& key, const Labels& words);

  Labels launcher_;
  std::filesystem::path scratch_;
  std::mutex mutex_;
  std::map<std::string, Job> jobs_;
};

} // namespace vicinal::cli
