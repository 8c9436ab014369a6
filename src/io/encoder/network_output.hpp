#pragma once

#include "io/encoder/services.hpp"
#include "vicinal/dataset.hpp"

namespace vicinal {

/// What a network made of a picture, whichever way its exporter laid that out.
struct NetworkOutput {
  /// `input` is the picture's size. A map's channels lie as the input's do, unless its shape tells.
  NetworkOutput(const Tensor& output, const ImageShape& input, bool channels_last);

  /// The first token if it stands for the picture, or else the mean of all.
  [[nodiscard]] Row embedding(bool has_class_token) const;
  /// Whether a sequence holds more than the patches.
  [[nodiscard]] bool has_other_tokens() const { return tokens.rows() > grid.size(); }

  /// A row for each token of a sequence or place of a map, or else just one.
  Mat tokens;
  /// How the patches, which are the last tokens, are laid out. The size is 0 if there are none.
  ImageShape grid;
  bool is_map;
};

} // namespace vicinal
