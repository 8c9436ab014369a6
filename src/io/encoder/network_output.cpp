#include "io/encoder/network_output.hpp"

#include "base/fail.hpp"

namespace vicinal {
namespace {

/// A map has the picture's proportions, where its channels need not.
bool has_channels_last(const Indices& shape, const ImageShape& input, bool otherwise) {
  const auto misfit = [&](Index axis) {
    return std::abs(std::log(static_cast<double>(shape[axis] * input.width) /
                             static_cast<double>(shape[axis + 1] * input.height)));
  };
  constexpr double by_rounding = 0.1;
  return (misfit(1) < by_rounding) == (misfit(2) < by_rounding) ? otherwise : misfit(1) < misfit(2);
}

/// The square patches that leave the fewest tokens over, and at best divide the picture.
ImageShape grid_of_tokens(Index tokens, const ImageShape& input) {
  constexpr Index most_others = 16; // a class token, and registers
  ImageShape best;
  std::pair<bool, Index> best_fit{false, 1};
  for (Index patch = 1; patch <= std::min(input.height, input.width); ++patch) {
    const ImageShape grid{input.height / patch, input.width / patch};
    const Index others = tokens - grid.size();
    const std::pair fit{input.height % patch == 0 && input.width % patch == 0, grid.size()};
    if (others >= 0 && others <= std::min(most_others, grid.size() / 2) && fit > best_fit) {
      best = grid;
      best_fit = fit;
    }
  }
  return best;
}

} // namespace

NetworkOutput::NetworkOutput(const Tensor& output, const ImageShape& input, bool channels_last)
    : is_map(output.shape.size() == 4) {
  const Indices& shape = output.shape;
  const Index size = std::ssize(output.values);
  const auto in_rows = [&](Index rows) {
    return Mat::Map(output.values.data(), rows, size / rows);
  };
  if (size == 0 || shape.size() > 4) {
    fail("the encoder's output, of shape (", listed(shape), "), is no embedding");
  }
  if (is_map && has_channels_last(shape, input, channels_last)) {
    grid = {shape[1], shape[2]};
    tokens = in_rows(grid.size());
  } else if (is_map) {
    grid = {shape[2], shape[3]};
    tokens = in_rows(shape[1]).transpose();
  } else {
    tokens = in_rows(shape.size() == 3 && shape[2] > 1 ? shape[1] : 1);
    grid = grid_of_tokens(tokens.rows(), input);
  }
}

Row NetworkOutput::embedding(bool has_class_token) const {
  return has_class_token && !is_map ? Row(tokens.row(0)) : Row(tokens.colwise().mean());
}

} // namespace vicinal
