#pragma once

#include <string>

namespace vicinal {

/// An ONNX model of DINOv2-small (Oquab et al. 2023) for pictures of `side` × `side`, around the
/// weights in its publisher's safetensors file, which must have been verified. It gives the class
/// token, and if asked those of the patches after it.
std::string dinov2_graph(std::string_view safetensors, int side, bool with_patches = false);

} // namespace vicinal
