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

  [[nodiscard]] Mat apply(const View& samples, const Indices& rows) const;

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
