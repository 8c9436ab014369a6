#pragma once

#include "vicinal/dataset.hpp"

namespace vicinal {

/// The side of a patch, in pixels.
inline constexpr Index dinov2_patch = 14;

/// An ONNX model of DINOv2-small (Oquab et al. 2023) for one tile, around the weights in its
/// publisher's safetensors file, which must have been verified. It gives the class token, and
/// after it those of the patches if the encoder has any.
std::string dinov2_graph(std::string_view safetensors, const EncoderInfo& encoder);

} // namespace vicinal
