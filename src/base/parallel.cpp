#include "base/parallel.hpp"

#include "base/platform/platform.hpp"
#include "vicinal/error.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <utility>

namespace vicinal {

/// The first failure in a parallel loop. It stops that loop's workers and all loops inside it.
struct StopSignal {
  StopSignal* outer = nullptr;
  std::atomic<bool> raised = false;
  std::exception_ptr cause = nullptr;

  void contain(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      if (!raised.exchange(true)) {
        cause = std::current_exception();
      }
    }
  }
};

namespace {

thread_local RunScope::Worker this_worker;

} // namespace

RunScope::RunScope(const Context& context) : outer_(this_worker) {
  if (context.threads == 0) {
    throw OptionError("threads must be at least 1, or negative for every core");
  }
  this_worker = {&context, nullptr, context.threads > 0 ? context.threads : available_cores()};
}

RunScope::~RunScope() { this_worker = outer_; }

QuietScope::QuietScope() : was_quiet_(std::exchange(this_worker.quiet, true)) {}
QuietScope::~QuietScope() { this_worker.quiet = was_quiet_; }

void check_stop() {
  for (const StopSignal* stop = this_worker.stop; stop != nullptr; stop = stop->outer) {
    if (stop->raised) {
      throw Cancelled();
    }
  }
  const Context* context = this_worker.context;
  if (context != nullptr && context->should_stop && context->should_stop()) {
    throw Cancelled();
  }
}

void announce(std::string_view text) {
  if (const Context* context = this_worker.context; context != nullptr && context->notice) {
    context->notice(text);
  }
}

void report_progress(std::string_view step, Index done, Index total) {
  if (const Context* context = this_worker.context;
      context != nullptr && context->progress && !this_worker.quiet) {
    context->progress(step, static_cast<double>(done) / static_cast<double>(total));
  }
}

void parallel_for(Index count, const std::function<void(Index)>& task) {
  const RunScope::Worker caller = this_worker;
  const auto workers = static_cast<int>(std::clamp<Index>(count, 1, caller.threads));
  std::atomic<Index> next = 0;
  const auto take_tasks = [&] {
    for (Index i = next++; i < count; i = next++) {
      check_stop();
      task(i);
    }
  };
  if (workers == 1) {
    take_tasks();
    return;
  }

  StopSignal stop{caller.stop};
  std::vector<std::future<void>> helpers;
  this_worker = {caller.context, &stop, caller.threads / workers, caller.quiet};
  stop.contain([&] {
    for (int i = 1; i < workers; ++i) {
      helpers.push_back(std::async(std::launch::async, [&] {
        this_worker = {nullptr, &stop, caller.threads / workers};
        const SerialBlas serial;
        stop.contain(take_tasks);
      }));
    }
    take_tasks();
  });
  for (const auto& helper : helpers) {
    // Only this thread may poll the caller, so it keeps doing so while it waits.
    while (helper.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
      stop.contain(check_stop);
    }
  }
  this_worker = caller;
  if (stop.cause) {
    std::rethrow_exception(stop.cause);
  }
}

void parallel_chunks(Index count, Index most, const std::function<void(Index, Index)>& task) {
  Index pieces = (count + most - 1) / most;
  if (4 * count > most && count > 1) {
    pieces = std::min(pieces + pieces % 2, count); // an odd piece would leave a core idle
  }
  parallel_for(pieces, [&](Index piece) {
    const Index first = count * piece / pieces;
    task(first, count * (piece + 1) / pieces - first);
  });
}

} // namespace vicinal
