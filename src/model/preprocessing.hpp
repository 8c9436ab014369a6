#pragma once

#include "model/state.hpp"
#include "vicinal/option.hpp"

namespace vicinal {

/// The options `power` and `scaling`. Both scalings leave rows of about unit length.
class Preprocessing {
public:
  /// Learns what standardising needs from those rows.
  Preprocessing(const Settings& settings, const View& samples, const Indices& rows);
  Preprocessing(const Settings& settings, const State& state, Index features);

  void store(State& state) const;

  /// NaNs stay as they are.
  [[nodiscard]] Mat apply(const View& samples, const Indices& rows) const;

  /// Undoes `apply`. Unit scaling takes the length from the `raw` row.
  [[nodiscard]] Row restore(const Row& prepared, const Row& raw) const;

  /// Whether the two settings preprocess alike.
  static bool same(const Settings& a, const Settings& b);

private:
  explicit Preprocessing(const Settings& settings);

  float power_;
  std::string scaling_;
  Row means_;
  Row scales_;
};

} // namespace vicinal
