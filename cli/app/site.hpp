#pragma once

#include "http.hpp"
#include "jobs.hpp"

#include <atomic>

namespace vicinal::cli {

/// Answers the page's requests, about the current folder. Any number of threads may call it.
class Site {
public:
  /// The page opens at that `model`, unless it is empty.
  Site(const Labels& launcher, std::string model);

  Response operator()(const Request& request);
  /// Admits requests from now on. Returns the page's address, with the token.
  std::string open(int port);
  /// Ends the jobs, and removes the uploads.
  void close();

  /// A new folder that only its owner may enter.
  const std::filesystem::path scratch;

private:
  Response route(const Request& request);
  [[nodiscard]] Response page() const;
  Response upload(const Request& request);

  std::string token_;
  std::string model_;
  std::atomic<int> port_ = 0;
  std::atomic<std::uint64_t> uploaded_ = 0;
  Jobs jobs_;
  std::mutex mutex_;
  /// What the page keeps for a reload.
  std::string state_ = "null";
};

} // namespace vicinal::cli
