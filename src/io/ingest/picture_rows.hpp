#pragma once

#include "io/encoder/encoder.hpp"
#include "io/formats/picture.hpp"
#include "io/ingest/collector.hpp"
#include "io/ingest/region.hpp"

namespace vicinal {

/// Makes a sample of a picture: its pixels at one size, its embedding, or both.
class PictureRows {
public:
  /// Completes the collector's schema, for pictures that are brought to that shape.
  PictureRows(Collector& collector, const ImageShape& shape);

  /// Any number of threads may call it. The name seeds any damage.
  [[nodiscard]] Row operator()(const Picture& entire, const std::string& name, bool is_file) const;

  Index features;

private:
  const Collector& collector_;
  const PictureEncoder* encoder_;
  std::optional<ImageShape> pixels_;
  bool mends_;
  /// For the pixels, and for what the encoder sees.
  std::optional<Masking> masking_;
  std::optional<Masking> encoder_masking_;
};

} // namespace vicinal
