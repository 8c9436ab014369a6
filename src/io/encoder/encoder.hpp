#pragma once

#include "io/encoder/services.hpp"
#include "numeric/plane.hpp"
#include "vicinal/read.hpp"

namespace vicinal {

/// Turns pictures into a pretrained network's embeddings.
class PictureEncoder {
public:
  /// The one that the options name, or that their model was trained with. Nothing if there is
  /// neither. A new one is made for pictures of those `proportions`.
  static std::optional<PictureEncoder> open(const ReadOptions& options,
                                            const ImageShape& proportions);

  /// The embedding of RGB values from 0 to `white`, at any size. Any number of threads may call
  /// this.
  [[nodiscard]] Row operator()(const Row& pixels, const ImageShape& shape, float white) const;

  EncoderInfo info;
  /// Whether embeddings are kept on disk. A pool is read again for each round of labelling.
  bool remembers = false;

private:
  void check_network() const;
  void settle_own_input(const ReadOptions& options, const ImageShape& proportions);
  void settle_output(bool by_patches);

  /// The tile at that corner of the three planes, as the network takes it.
  [[nodiscard]] Tensor tile_of(const std::array<Plane, 3>& planes, Index top, Index left) const;
  [[nodiscard]] Row patches_of(const std::array<Plane, 3>& planes) const;
  [[nodiscard]] Row embedding_of(const Tensor& input) const;

  OnnxModel network_;
  bool channels_last_ = false;
};

} // namespace vicinal
