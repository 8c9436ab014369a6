#pragma once

#include <memory>
#include <mutex>

namespace vicinal {

/// A value that is made when some thread first wants it. A copy starts without one.
template <class T> class Lazy {
public:
  Lazy() = default;
  Lazy(const Lazy& /*other*/) {}
  Lazy& operator=(const Lazy&) = delete;

  /// No lock is held while it is made, so a `fork` meanwhile is safe. Two threads may both make it.
  const T& get(const auto& make) const {
    std::unique_lock lock(mutex_);
    if (!value_) {
      lock.unlock();
      auto made = std::make_unique<T>(make());
      lock.lock();
      if (!value_) {
        value_ = std::move(made);
      }
    }
    return *value_;
  }

  /// Only while no other thread has it.
  void reset() { value_ = nullptr; }

private:
  mutable std::mutex mutex_;
  mutable std::unique_ptr<const T> value_;
};

} // namespace vicinal
