#pragma once

#include "numeric/matrix.hpp"

#include <random>

namespace vicinal {

/// Seeded draws that are the same with every standard library, as its distributions are not.
class Random {
public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// In [0, 1).
  float uniform() { return static_cast<float>(engine_() >> 40U) * 0x1p-24F; }
  Index below(Index bound) {
    return static_cast<Index>(engine_() % static_cast<std::uint64_t>(bound));
  }

  /// Uniform in [-1, 1).
  Mat matrix(Index rows, Index cols) {
    Mat values(rows, cols);
    std::generate_n(values.data(), values.size(), [&] { return 2 * uniform() - 1; });
    return values;
  }

  /// Up to `count` of the items, in random order.
  Indices choose(Indices items, Index count) {
    count = std::min(count, std::ssize(items));
    for (Index i = 0; i < count; ++i) {
      std::swap(items[i], items[i + below(std::ssize(items) - i)]);
    }
    items.resize(count);
    return items;
  }

  Indices shuffled(const Indices& items) { return choose(items, std::ssize(items)); }

private:
  std::mt19937_64 engine_;
};

} // namespace vicinal
