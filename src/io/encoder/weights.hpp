#pragma once

#include "io/formats/files.hpp"

#include <functional>
#include <optional>

// Where networks' files come from.
namespace vicinal {

inline constexpr const char* dinov2_name = "dinov2-small";
inline constexpr const char* dinov2_sha256 =
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1";

/// DINOv2's verified weights: from that folder if one is given, else from the Hugging Face cache,
/// else from their publisher.
std::string dinov2_weights(const fs::path& folder);

/// The hash of an ONNX file, together with the weights that it keeps in files beside it.
std::string onnx_sha256(const fs::path& file);

/// Keeps a copy of the user's network under its hash, so that a model need not name its path.
void keep_onnx(const fs::path& file, const std::string& sha256);
/// The copy that `keep_onnx` made, if it is there and unchanged.
std::optional<fs::path> kept_onnx(const std::string& sha256);

/// What `make` gives, or gave for the same `key` on this machine.
std::string remembered(std::string_view key, const std::function<std::string()>& make);

} // namespace vicinal
