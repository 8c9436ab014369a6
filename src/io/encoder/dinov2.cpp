#include "io/encoder/dinov2.hpp"

#include "base/fail.hpp"
#include "io/encoder/onnx_graph.hpp"
#include "pipeline/json.hpp"

#include <cstring>
#include <numbers>

namespace vicinal {
namespace {

class Dinov2 {
public:
  using Name = OnnxGraph::Name;
  static constexpr int all_layers = 12;

  Dinov2(std::string_view safetensors, const EncoderInfo& encoder) : encoder_(encoder) {
    std::uint64_t length = 0;
    std::memcpy(&length, safetensors.data(), sizeof length);
    header_ = Json::parse(safetensors.substr(sizeof length, length));
    weights_ = safetensors.substr(sizeof length + length);
  }

  /// Without its last layers, it gives the sum of what every second one saw, from the fourth on.
  std::string model() && {
    constexpr int first_summed = 4;
    Name x = first_tokens("pixels");
    std::vector<Name> seen;
    for (int k = 1; k <= encoder_.layers; ++k) {
      x = through_layer(x, concat("encoder.layer.", k - 1, "."),
                        k == all_layers && encoder_.patches == 0);
      if (encoder_.layers < all_layers && k >= first_summed && k % 2 == 0) {
        seen.push_back(normalised(x, Row::Ones(width), Row::Zero(width)));
      }
    }
    const Name output = seen.empty() ? normalised(x, "layernorm") : g_.op("Sum", seen);
    return std::move(g_).model("pixels", {1, 3, encoder_.tile.height, encoder_.tile.width}, output);
  }

private:
  static constexpr std::int64_t width = 384;
  static constexpr std::int64_t heads = 6;

  /// With so many columns. The file promises no alignment.
  [[nodiscard]] Mat weight(const std::string& name, Index columns = 0) const {
    const auto [first, end] = header_.at(name).at("data_offsets").get<std::pair<Index, Index>>();
    const Index size = (end - first) / Index{sizeof(float)};
    Mat values(columns > 0 ? size / columns : 1, columns > 0 ? columns : size);
    std::memcpy(values.data(), &weights_[first], end - first);
    return values;
  }

  /// Each of the layer's results is also multiplied by its `gain`.
  Name linear(const Name& x, const std::string& layer, const Row& gain) {
    const Index inputs = header_.at(layer + ".weight").at("shape").at(1);
    return g_.linear(x, gain.asDiagonal() * weight(layer + ".weight", inputs),
                     weight(layer + ".bias").cwiseProduct(gain), encoder_.precision == 8);
  }

  Name normalised(const Name& x, const Row& gain, const Row& bias) {
    constexpr float epsilon = 1e-6F;
    return g_.op("LayerNormalization", {x, g_.reals(gain), g_.reals(bias)},
                 OnnxGraph::real_attribute("epsilon", epsilon));
  }
  Name normalised(const Name& x, const std::string& layer) {
    return normalised(x, weight(layer + ".weight"), weight(layer + ".bias"));
  }

  /// The class token and a token for each patch, with their places.
  Name first_tokens(const Name& pixels) {
    constexpr std::int64_t trained = 37; // patches along each side
    constexpr std::int64_t side = dinov2_patch;
    const std::int64_t down = encoder_.tile.height / side;
    const std::int64_t across = encoder_.tile.width / side;
    const Mat places = weight("embeddings.position_embeddings", width);
    const Name resized = g_.op(
        "Resize",
        {g_.reals(places.bottomRows(trained * trained).transpose(), {1, width, trained, trained}),
         "", "", g_.numbers({1, width, down, across})},
        OnnxGraph::text_attribute("mode", "cubic"));
    const Name patches = g_.reshaped(
        g_.permuted(g_.reshaped(pixels, {3, down, side, across, side}), {1, 3, 0, 2, 4}),
        {1, down * across, -1});
    const std::string projection = "embeddings.patch_embeddings.projection.";
    const Name projected = g_.linear(patches, weight(projection + "weight", 3 * side * side),
                                     weight(projection + "bias"), false);
    return g_.op(
        "Concat",
        {g_.reals(weight("embeddings.cls_token") + places.topRows(1), {1, 1, width}),
         g_.op("Add", {projected, g_.permuted(g_.reshaped(resized, {1, width, -1}), {0, 2, 1})})},
        OnnxGraph::whole_attribute("axis", 1));
  }

  /// What the `askers` learn from all of the tokens.
  Name attended(const Name& askers, const Name& all, const std::string& layer) {
    constexpr float per_head = 0.125F; // one over the root of a head's width
    const auto by_head = [&](const Name& x, const char* role, float gain,
                             const OnnxGraph::Numbers& order) {
      return g_.permuted(g_.reshaped(linear(x, layer + role, Row::Constant(width, gain)),
                                     {1, -1, heads, width / heads}),
                         order);
    };
    const Name affinities = g_.op("MatMul", {by_head(askers, "query", per_head, {0, 2, 1, 3}),
                                             by_head(all, "key", 1, {0, 2, 3, 1})});
    const Name mixed =
        g_.op("MatMul", {g_.op("Softmax", {affinities}), by_head(all, "value", 1, {0, 2, 1, 3})});
    return g_.reshaped(g_.permuted(mixed, {0, 2, 1, 3}), {1, -1, width});
  }

  Name gelu(const Name& x) {
    const Name bent =
        g_.op("Add", {g_.op("Erf", {g_.op("Div", {x, g_.real(std::numbers::sqrt2_v<float>)})}),
                      g_.real(1)});
    return g_.op("Mul", {g_.op("Mul", {x, bent}), g_.real(0.5F)});
  }

  Name through_layer(Name x, const std::string& layer, bool class_token_only) {
    const auto wanted = [&](const Name& all) {
      return class_token_only ? g_.sliced(all, 1, 0, 1) : all;
    };
    const Name all = normalised(x, layer + "norm1");
    x = g_.op("Add", {wanted(x), linear(attended(wanted(all), all, layer + "attention.attention."),
                                        layer + "attention.output.dense",
                                        weight(layer + "layer_scale1.lambda1"))});
    const Name wide =
        linear(normalised(x, layer + "norm2"), layer + "mlp.fc1", Row::Ones(4 * width));
    return g_.op(
        "Add", {x, linear(gelu(wide), layer + "mlp.fc2", weight(layer + "layer_scale2.lambda1"))});
  }

  const EncoderInfo& encoder_;
  Json header_;
  std::string_view weights_;
  OnnxGraph g_;
};

} // namespace

std::string dinov2_graph(std::string_view safetensors, const EncoderInfo& encoder) {
  if (encoder.layers > Dinov2::all_layers) {
    fail("the model's description of its encoder is malformed; train it again");
  }
  return Dinov2(safetensors, encoder).model();
}

} // namespace vicinal
