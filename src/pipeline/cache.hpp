#pragma once

#include "vicinal/option.hpp"

#include <any>

namespace vicinal {

/// Lends the steps of one fit to the next on the same samples. It sees which options the fit reads,
/// and a step's result holds while every option that was read up to its end keeps its value. So a
/// method should read an option no sooner than it needs it. Copies share their results.
class Cache {
public:
  /// Begins a fit.
  void restart() { watched_.clear(); }
  /// From now on, reading these options or their copies counts.
  void watch(const Fields& options);

  /// What `make` returns, or has returned. It lives until this step is made again.
  template <class Make> const auto& step(const std::string& name, const Make& make) {
    using Result = std::shared_ptr<const decltype(make())>;
    if (!recall(name)) {
      const Result result = std::make_shared<decltype(make())>(make());
      steps_[name] = {read_so_far(), result};
    }
    return *std::any_cast<Result>(steps_.at(name).result);
  }

private:
  struct Watched {
    Value value;
    std::shared_ptr<std::atomic<bool>> was_read = std::make_shared<std::atomic<bool>>();
  };
  struct Entry {
    Settings depends_on;
    std::any result;
  };

  /// Whether the step's result holds. If so, the options that it depends on count as read.
  bool recall(const std::string& name);
  [[nodiscard]] Settings read_so_far() const;

  std::map<std::string, Watched> watched_;
  std::map<std::string, Entry> steps_;
};

} // namespace vicinal
