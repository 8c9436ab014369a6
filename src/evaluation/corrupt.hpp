#pragma once

#include "numeric/random.hpp"
#include "vicinal/dataset.hpp"

namespace vicinal {

/// Damage for experiments.
struct Corruption {
  enum class Kind { salt, random, block };

  Kind kind;
  /// Of each sample's values.
  double share;

  /// Reads "salt:0.25".
  static Corruption parse(const std::string& text);
};

struct ValueRange {
  float low;
  float high;
};

/// 0 to 255 for what looks like 8-bit pictures, and otherwise the least and greatest value.
ValueRange value_range(const Dataset& data);

/// The data's own shape, or a square if the number of features allows one.
std::optional<ImageShape> picture_shape(const Schema& schema, Index features);

/// A block is a square of a picture, and a run of values in other data.
void corrupt(Mat& samples, Corruption corruption, ValueRange range, const Schema& schema,
             Random& random);

} // namespace vicinal
