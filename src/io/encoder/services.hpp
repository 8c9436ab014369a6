#pragma once

#include "base/sha256.hpp"
#include "numeric/matrix.hpp"

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

// What encoders leave to libraries. As with formats/decoders.hpp, each front end has its own.
namespace vicinal {

/// Hands what is at the address to `received`, a piece at a time. The token, if any, goes to that
/// host alone. It gives up after that many seconds without a byte. Returns the HTTP status, if the
/// server refuses.
std::optional<int> download(const std::string& url, const std::string& token, int patience,
                            const std::function<void(std::string_view)>& received);

struct Tensor {
  Indices shape;
  std::vector<float> values;
};

/// A network with one input. Any number of threads may run it, each on one core.
struct OnnxModel {
  /// Not positive along an axis that may have any length.
  Indices input_shape;
  /// The names of its outputs.
  std::vector<std::string> outputs;
  /// Whether those and the input are of 16-bit or 32-bit floats: the input first.
  std::vector<bool> are_floats;
  /// Gives the output of that number.
  std::function<Tensor(const Tensor&, Index output)> run;
};

/// Throws if it is not there, and says how to get it.
void require_onnx_runtime();

/// Opens the ONNX model in that file or, if the path is empty, in those bytes.
OnnxModel open_onnx(const std::filesystem::path& path, std::string_view bytes);

} // namespace vicinal
