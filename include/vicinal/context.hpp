#pragma once

#include <functional>
#include <string_view>

namespace vicinal {

/// How a call runs. Nothing here changes its result. Callbacks run on the calling thread.
struct Context {
  /// At most this many threads; one per available core if negative.
  int threads = -1;
  /// Told the current step, and the share of it that is done.
  std::function<void(std::string_view step, double share)> progress = {};
  /// Polled often. Return true to end the call with `Cancelled`.
  std::function<bool()> should_stop = {};
  /// Told of what must not happen unseen, such as a download, or a warning of `read_for`.
  std::function<void(std::string_view text)> notice = {};
};

} // namespace vicinal
