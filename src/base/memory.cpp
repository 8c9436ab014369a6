#include "base/memory.hpp"

#include "base/fail.hpp"
#include "base/platform/platform.hpp"

#include <cmath>

namespace vicinal {

void require_memory(double bytes, std::string_view work, const Message& advice) {
  constexpr double always_there = 1e8;
  if (bytes > always_there && bytes > memory_limit()) {
    const auto gigabytes = [](double amount) { return std::round(amount / 1e8) / 10; };
    fail(work, " needs about ", gigabytes(bytes), " GB of memory, and there are ",
         gigabytes(memory_limit()), " GB; ", advice);
  }
}

} // namespace vicinal
