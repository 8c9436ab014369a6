#pragma once

#include "base/openblas.hpp"
#include "vicinal/context.hpp"
#include "vicinal/matrix.hpp"

#include <functional>

namespace vicinal {

struct StopSignal;

/// Applies a `Context` to all that this thread does until the end of the scope.
class RunScope {
public:
  explicit RunScope(const Context& context);
  RunScope(const RunScope&) = delete;
  RunScope& operator=(const RunScope&) = delete;
  ~RunScope();

  /// What a thread knows of the call that it works for.
  struct Worker {
    const Context* context = nullptr; // only on the calling thread
    StopSignal* stop = nullptr;
    int threads = 1;
    bool quiet = false;
  };

private:
  Worker outer_;
  SerialBlas serial_;
};

/// Keeps the steps inside a larger one from reporting their own progress.
class QuietScope {
public:
  QuietScope();
  QuietScope(const QuietScope&) = delete;
  QuietScope& operator=(const QuietScope&) = delete;
  ~QuietScope();

private:
  bool was_quiet_;
};

/// Throws `Cancelled` if the caller asked to stop, or another worker failed.
void check_stop();

void announce(std::string_view text);
void report_progress(std::string_view step, Index done, Index total);

/// Runs task(0) ... task(count - 1), and rethrows the first exception. Threads live only for the
/// call, which keeps `fork` safe. Nested calls share the threads that are left.
void parallel_for(Index count, const std::function<void(Index)>& task);

/// Runs task(first, size) over even pieces of [0, count), none larger than `most`. The pieces do
/// not depend on the number of threads, and so neither does rounding.
void parallel_chunks(Index count, Index most, const std::function<void(Index, Index)>& task);

} // namespace vicinal
