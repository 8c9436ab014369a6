#include "io/encoder/dinov2.hpp"

#include "base/message.hpp"
#include "pipeline/json.hpp"

#include <cstring>
#include <numbers>
#include <utility>

namespace vicinal {
namespace {

using Numbers = std::vector<std::int64_t>;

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
std::string fields(unsigned number, const Numbers& values) {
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
std::string real_attribute(const char* name, float value) {
  return attribute(name, varint(2U << 3U | 5U).append(bytes_of(&value, 1)), 1);
}
std::string whole_attribute(const char* name, std::int64_t value) {
  return attribute(name, field(3, value), 2);
}
std::string text_attribute(const char* name, const char* value) {
  return attribute(name, field(4, value), 3);
}
std::string list_attribute(const char* name, const Numbers& values) {
  return attribute(name, fields(8, values), 7);
}

/// Each call adds a node or a constant, and returns the name of its value.
class OnnxGraph {
public:
  using Name = std::string;

  explicit OnnxGraph(std::string_view safetensors) {
    std::uint64_t length = 0;
    std::memcpy(&length, safetensors.data(), sizeof length);
    header_ = Json::parse(safetensors.substr(8, length));
    weights_ = safetensors.substr(8 + length);
    graph_.reserve(weights_.size() + (1U << 20U));
  }

  Name op(const char* type, const std::vector<Name>& inputs, const std::string& attributes = {}) {
    std::string node;
    for (const Name& input : inputs) {
      node += field(1, input);
    }
    graph_ += field(1, node + field(2, concat("v", ++count_)) + field(4, type) + attributes);
    return concat("v", count_);
  }

  Name weight(const std::string& name) {
    const auto [first, last] =
        header_.at(name).at("data_offsets").get<std::pair<std::size_t, std::size_t>>();
    return tensor(header_[name].at("shape"), float_type, weights_.substr(first, last - first));
  }
  Name numbers(const Numbers& values) {
    return tensor({std::ssize(values)}, int64_type, bytes_of(values.data(), values.size()));
  }
  Name real(float value) { return tensor({}, float_type, bytes_of(&value, 1)); }

  Name linear(const Name& x, const std::string& layer) {
    return op("Add", {op("MatMul", {x, op("Transpose", {weight(layer + ".weight")})}),
                      weight(layer + ".bias")});
  }
  Name normalised(const Name& x, const std::string& layer) {
    return op("LayerNormalization", {x, weight(layer + ".weight"), weight(layer + ".bias")},
              real_attribute("epsilon", 1e-6F));
  }
  Name reshaped(const Name& x, const Numbers& shape) { return op("Reshape", {x, numbers(shape)}); }
  Name permuted(const Name& x, const Numbers& order) {
    return op("Transpose", {x}, list_attribute("perm", order));
  }
  Name tokens(const Name& x, std::int64_t first, std::int64_t last) {
    return op("Slice", {x, numbers({first}), numbers({last}), numbers({1})});
  }

  std::string model(const Name& input, const Numbers& input_shape, const Name& output) {
    std::string axes;
    for (const std::int64_t length : input_shape) {
      axes += field(1, field(1, length));
    }
    graph_ +=
        field(2, "dinov2") +
        field(11, field(1, input) + field(2, field(1, field(1, float_type) + field(2, axes)))) +
        field(12, field(1, output) + field(2, field(1, field(1, float_type))));
    constexpr int ir_version = 8;
    constexpr int opset = 17;
    return field(1, ir_version) + field(8, field(2, opset)) + field(7, std::exchange(graph_, {}));
  }

private:
  static constexpr int float_type = 1;
  static constexpr int int64_type = 7;

  Name tensor(const Numbers& shape, int type, std::string_view bytes) {
    graph_ += field(5, fields(1, shape) + field(2, type) + field(8, concat("v", ++count_)) +
                           field(9, bytes));
    return concat("v", count_);
  }

  Json header_;
  std::string_view weights_;
  std::string graph_;
  int count_ = 0;
};

using Name = OnnxGraph::Name;
constexpr std::int64_t token_width = 384;
constexpr std::int64_t heads = 6;
constexpr std::int64_t patch = 14;
constexpr std::int64_t trained_grid = 37;

/// The class token and a token for each patch, with their places.
Name first_tokens(OnnxGraph& g, const Name& pixels, std::int64_t grid) {
  const Name places = g.weight("embeddings.position_embeddings");
  const Name trained = g.permuted(g.reshaped(g.tokens(places, 1, 1 + trained_grid * trained_grid),
                                             {1, trained_grid, trained_grid, token_width}),
                                  {0, 3, 1, 2});
  const Name resized = g.op("Resize", {trained, "", "", g.numbers({1, token_width, grid, grid})},
                            text_attribute("mode", "cubic"));
  const std::string projection = "embeddings.patch_embeddings.projection.";
  const Name patches =
      g.op("Conv", {pixels, g.weight(projection + "weight"), g.weight(projection + "bias")},
           list_attribute("strides", {patch, patch}));
  return g.op(
      "Concat",
      {g.op("Add", {g.weight("embeddings.cls_token"), g.tokens(places, 0, 1)}),
       g.permuted(g.reshaped(g.op("Add", {patches, resized}), {1, token_width, -1}), {0, 2, 1})},
      whole_attribute("axis", 1));
}

/// What the `askers` learn from all of the tokens.
Name attended(OnnxGraph& g, const Name& askers, const Name& all, const std::string& layer) {
  const auto by_head = [&](const Name& x, const char* role, const Numbers& order) {
    return g.permuted(
        g.reshaped(g.linear(x, layer + "attention." + role), {1, -1, heads, token_width / heads}),
        order);
  };
  const Name affinities =
      g.op("MatMul", {g.op("Mul", {by_head(askers, "query", {0, 2, 1, 3}), g.real(0.125F)}),
                      by_head(all, "key", {0, 2, 3, 1})});
  const Name mixed =
      g.op("MatMul", {g.op("Softmax", {affinities}), by_head(all, "value", {0, 2, 1, 3})});
  return g.linear(g.reshaped(g.permuted(mixed, {0, 2, 1, 3}), {1, -1, token_width}),
                  layer + "output.dense");
}

Name gelu(OnnxGraph& g, const Name& x) {
  const Name bent = g.op(
      "Add", {g.op("Erf", {g.op("Div", {x, g.real(std::numbers::sqrt2_v<float>)})}), g.real(1)});
  return g.op("Mul", {g.op("Mul", {x, bent}), g.real(0.5F)});
}

} // namespace

std::string dinov2_graph(std::string_view safetensors, int side, bool with_patches) {
  constexpr int layers = 12;
  OnnxGraph g(safetensors);
  Name x = first_tokens(g, "pixels", side / patch);
  for (int k = 0; k < layers; ++k) {
    const std::string layer = concat("encoder.layer.", k, ".");
    const auto add = [&](const Name& change, const char* scale) {
      x = g.op("Add", {x, g.op("Mul", {change, g.weight(concat(layer, scale, ".lambda1"))})});
    };
    const Name all = g.normalised(x, layer + "norm1");
    const bool last = k + 1 == layers && !with_patches; // only the class token is wanted of it
    x = last ? g.tokens(x, 0, 1) : x;
    add(attended(g, last ? g.tokens(all, 0, 1) : all, all, layer + "attention."), "layer_scale1");
    add(g.linear(gelu(g, g.linear(g.normalised(x, layer + "norm2"), layer + "mlp.fc1")),
                 layer + "mlp.fc2"),
        "layer_scale2");
  }
  return g.model("pixels", {1, 3, side, side}, g.normalised(x, "layernorm"));
}

} // namespace vicinal
