#pragma once

#include "pipeline/kind.hpp"

namespace vicinal {

/// What the option `shape` says that the samples are.
struct InputKind {
  enum class Type { flat, picture, signal };

  Type type = Type::flat;
  Index features = 0;
  ImageShape image = {};
  /// How many of the features are a network's, after the picture's.
  Index embedding = 0;

  /// Reads "flat", "signal" or "WxH[xC]". Throws unless that suits samples of so many features.
  static InputKind parse(const std::string& text, Index features, const Schema& schema);
  /// For "auto": what the schema says, else what the values look like.
  static InputKind find(const MatRef& samples, const Schema& schema);
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::optional<ImageShape> picture() const {
    return type == Type::picture ? std::optional(image) : std::nullopt;
  }
};

/// With the coefficients that benchmarks/fit_gate.py found for that kind.
Gate default_gate(const InputKind& input);

/// What the kind needs to know of these training samples. It may mend them. After an enrolment,
/// `earlier` is what it knew before.
State learn_kind(const InputKind& input, Mat& samples, const Classes& classes,
                 const State& earlier = {});
std::shared_ptr<const Kind> make_kind(const InputKind& input, const Mat& samples,
                                      const State& state);

} // namespace vicinal
