#pragma once

#include "numeric/matrix.hpp"

#include <string>

namespace vicinal {

/// Writes an ONNX model. Each call adds a node or a constant, and returns the name of its value.
class OnnxGraph {
public:
  using Name = std::string;
  using Numbers = std::vector<std::int64_t>;

  /// Attributes of a node, which may be joined by +.
  static std::string real_attribute(const char* name, float value);
  static std::string whole_attribute(const char* name, std::int64_t value);
  static std::string text_attribute(const char* name, const char* value);

  Name op(const char* type, const std::vector<Name>& inputs, const std::string& attributes = {});

  Name reals(const Mat& values, const Numbers& shape);
  Name reals(const Row& values) { return reals(values, {values.size()}); }
  Name real(float value) { return reals(Mat{{value}}, {}); }
  Name numbers(const Numbers& values);

  Name reshaped(const Name& x, const Numbers& shape) { return op("Reshape", {x, numbers(shape)}); }
  Name permuted(const Name& x, const Numbers& order);
  Name sliced(const Name& x, std::int64_t axis, std::int64_t first, std::int64_t end) {
    return op("Slice", {x, numbers({first}), numbers({end}), numbers({axis})});
  }
  /// x Wᵀ + b. If `in_bytes`, x and W are rounded to 8 bits for the product.
  Name linear(const Name& x, const Mat& weights, const Row& bias, bool in_bytes);

  /// The whole file, with one input of floats.
  [[nodiscard]] std::string model(const Name& input, const Numbers& input_shape,
                                  const Name& output) &&;

private:
  Name tensor(const Numbers& shape, int type, std::string_view bytes);

  std::string graph_;
  int count_ = 0;
};

} // namespace vicinal
