#include "io/encoder/onnx_graph.hpp"

#include "base/message.hpp"

namespace vicinal {
namespace {

constexpr int float_type = 1;
constexpr int int8_type = 3;
constexpr int int64_type = 7;
constexpr const char* runtime_domain = "com.microsoft";

// Protocol buffers, as far as ONNX needs them here. The numbers are the fields' in onnx.proto.
std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7U) {
    bytes += static_cast<char>(value | 0x80U);
  }
  return bytes + static_cast<char>(value);
}
std::string field(unsigned number, std::int64_t value) {
  return varint(number << 3U) + varint(value);
}
std::string field(unsigned number, std::string_view bytes) {
  return (varint(number << 3U | 2U) + varint(bytes.size())).append(bytes);
}
std::string fields(unsigned number, const OnnxGraph::Numbers& values) {
  std::string bytes;
  for (const std::int64_t value : values) {
    bytes += field(number, value);
  }
  return bytes;
}
template <class T> std::string_view bytes_of(const T* values, std::size_t count) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

std::string attribute(const char* name, const std::string& value, int type) {
  return field(5, field(1, name) + value + field(20, type));
}

} // namespace

std::string OnnxGraph::real_attribute(const char* name, float value) {
  return attribute(name, varint(2U << 3U | 5U).append(bytes_of(&value, 1)), 1);
}
std::string OnnxGraph::whole_attribute(const char* name, std::int64_t value) {
  return attribute(name, field(3, value), 2);
}
std::string OnnxGraph::text_attribute(const char* name, const char* value) {
  return attribute(name, field(4, value), 3);
}

OnnxGraph::Name OnnxGraph::op(const char* type, const std::vector<Name>& inputs,
                              const std::string& attributes) {
  std::string node;
  for (const Name& input : inputs) {
    node += field(1, input);
  }
  graph_ += field(1, node + field(2, concat("v", ++count_)) + field(4, type) + attributes);
  return concat("v", count_);
}

OnnxGraph::Name OnnxGraph::tensor(const Numbers& shape, int type, std::string_view bytes) {
  graph_ += field(5, fields(1, shape) + field(2, type) + field(8, concat("v", ++count_)) +
                         field(9, bytes));
  return concat("v", count_);
}

OnnxGraph::Name OnnxGraph::reals(const Mat& values, const Numbers& shape) {
  return tensor(shape, float_type, bytes_of(values.data(), values.size()));
}

OnnxGraph::Name OnnxGraph::numbers(const Numbers& values) {
  return tensor({std::ssize(values)}, int64_type, bytes_of(values.data(), values.size()));
}

OnnxGraph::Name OnnxGraph::permuted(const Name& x, const Numbers& order) {
  return op("Transpose", {x}, attribute("perm", fields(8, order), 7));
}

OnnxGraph::Name OnnxGraph::linear(const Name& x, const Mat& weights, const Row& bias,
                                  bool in_bytes) {
  const Numbers shape{weights.cols(), weights.rows()};
  if (!in_bytes) {
    return op("Add", {op("MatMul", {x, reals(weights.transpose(), shape)}), reals(bias)});
  }
  constexpr float largest = 63; // with more, AVX2's sums of two products could overflow
  const Eigen::ArrayXf steps =
      weights.array().abs().rowwise().maxCoeff().max(std::numeric_limits<float>::min()) / largest;
  const Dense<std::int8_t> rounded =
      Mat((weights.array().colwise() / steps).rint()).cast<std::int8_t>();
  const Dense<std::int8_t> by_column = rounded.transpose();
  // The runtime rounds all rows to one scale, at which a few large ones would leave the rest
  // coarse.
  constexpr float above_zero = 1e-6F;
  const Name sizes =
      op("Add", {op("ReduceMax", {op("Abs", {x})}, attribute("axes", fields(8, {-1}), 7)),
                 real(above_zero)});
  const Name product = op("DynamicQuantizeMatMul",
                          {op("Div", {x, sizes}),
                           tensor(shape, int8_type, bytes_of(by_column.data(), by_column.size())),
                           reals(Row(steps.transpose()))},
                          field(7, runtime_domain));
  return op("Add", {op("Mul", {product, sizes}), reals(bias)});
}

std::string OnnxGraph::model(const Name& input, const Numbers& input_shape, const Name& output) && {
  std::string axes;
  for (const std::int64_t length : input_shape) {
    axes += field(1, field(1, length));
  }
  graph_ += field(2, "vicinal") +
            field(11, field(1, input) + field(2, field(1, field(1, float_type) + field(2, axes)))) +
            field(12, field(1, output) + field(2, field(1, field(1, float_type))));
  constexpr int ir_version = 8;
  constexpr int opset = 17;
  graph_.insert(0, field(1, ir_version) + field(8, field(2, opset)) +
                       field(8, field(1, runtime_domain) + field(2, 1)) + varint(7U << 3U | 2U) +
                       varint(graph_.size()));
  return std::move(graph_);
}

} // namespace vicinal
