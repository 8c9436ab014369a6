#pragma once

#include "io/ingest/collector.hpp"
#include "numeric/random.hpp"
#include "vicinal/dataset.hpp"

namespace vicinal {

struct ValueRange {
  float low;
  float high;
};

/// 0 to 255 for what looks like 8-bit pictures, and otherwise the least and greatest value.
ValueRange value_range(const Dataset& data);

/// The data's own shape, else the one that its values show, else a square if they could make one.
std::optional<ImageShape> picture_shape(const Schema& schema, const MatRef& samples);

/// What damage needs to know of the samples.
struct Canvas {
  /// One line of values, unless they are pictures.
  ImageShape shape;
  ValueRange range;

  static Canvas of(const Dataset& data);
};

/// Damage for experiments: some faults, one after another.
class Corruption {
public:
  using Fault = void (*)(Eigen::Ref<Row> sample, float amount, const Canvas&, Random&);

  /// Reads "salt:0.25" or "move:0.05+noise:0.1".
  static Corruption parse(const std::string& text);

  void apply(Eigen::Ref<Mat> samples, const Canvas& canvas, Random& random) const;

  /// For pictures from 0 to 255 as they are read, each by its own name and the seed.
  [[nodiscard]] Collector::Damage on_reading(int seed) const;

private:
  std::vector<std::pair<Fault, float>> faults_;
};

} // namespace vicinal
