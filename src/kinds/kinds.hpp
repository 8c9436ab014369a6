#pragma once

#include "pipeline/fitted_kind.hpp"

namespace vicinal {

/// About as many as inspection looks at.
inline constexpr Index inspected_pixels = Index{96} * 96;

/// What the option `shape` says that the samples are.
struct InputKind {
  enum class Type { flat, picture, signal };

  Type type = Type::flat;
  Index features = 0;
  ImageShape image = {};
  /// How many of the features are a network's, after the picture's.
  Index embedding = 0;
  /// Large pictures are recognised at this smaller size.
  ImageShape working = image;

  /// Reads "flat", "signal" or "WxH[xC]". Throws unless that suits samples of so many features.
  static InputKind parse(const std::string& text, Index features, const Schema& schema);
  [[nodiscard]] Index working_features() const { return features - image.size() + working.size(); }
  [[nodiscard]] Row at_given_size(const Row& values) const;
  [[nodiscard]] std::optional<ImageShape> picture() const {
    return type == Type::picture ? std::optional(image) : std::nullopt;
  }
};

/// What "auto" stands for: what the schema says, else what the values look like.
std::string find_shape(const MatRef& samples, const Schema& schema);

/// The training samples as the kind wants them, unless they are so already.
std::optional<Mat> prepared_for_training(const InputKind& input, const MatRef& samples,
                                         const Classes& classes);

/// What the kind needs to know of those samples. It may mend them. After an enrolment, `earlier`
/// is what it knew before.
State learn_kind(const InputKind& input, Mat& samples, const State& earlier = {});
std::shared_ptr<const FittedKind> make_kind(const InputKind& input, const Mat& samples,
                                      const State& state);

} // namespace vicinal
