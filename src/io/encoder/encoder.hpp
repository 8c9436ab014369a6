#pragma once

#include "io/encoder/services.hpp"
#include "vicinal/read.hpp"

namespace vicinal {

/// Turns pictures into a pretrained network's embeddings.
class PictureEncoder {
public:
  /// The one that the options name, or that their model was trained with. Nothing if there is
  /// neither.
  static std::optional<PictureEncoder> open(const ReadOptions& options);

  /// Of RGB values from 0 to 1, 255 or 65535, at any size. Any number of threads may call it.
  [[nodiscard]] Row operator()(const Row& pixels, const ImageShape& shape) const;

  EncoderInfo info;
  /// Whether embeddings are kept on disk. A pool is read again for each round of labelling.
  bool remembers = false;

private:
  void settle_input(const ReadOptions& options);

  [[nodiscard]] Row embedding_of(const Tensor& input) const;

  OnnxModel network_;
  bool channels_last_ = false;
};

} // namespace vicinal
