#include "io/encoder/encoder.hpp"

#include "base/fail.hpp"
#include "io/encoder/dinov2.hpp"
#include "io/encoder/weights.hpp"
#include "numeric/plane.hpp"
#include "vicinal/limits.hpp"

#include <cstring>

namespace vicinal {
namespace {

constexpr int usual_side = 224;

std::array<float, 3> three_values(const std::vector<float>& given, const char* option,
                                  const std::array<float, 3>& otherwise) {
  if (given.size() == 2 || given.size() > 3 ||
      !std::ranges::all_of(given, [](float value) { return std::isfinite(value); })) {
    fail<OptionError>(Hint{option}, " takes one number, or one each for red, green and blue");
  }
  return given.empty() ? otherwise
                       : std::array{given.front(), given[given.size() / 2], given.back()};
}

/// A map is square where its channels are not. Failing that, they lie as the input's do.
bool has_channels_last(const Indices& shape, bool as_input) {
  if (shape.size() != 4 || (shape[1] == shape[2]) == (shape[2] == shape[3])) {
    return as_input;
  }
  return shape[1] == shape[2];
}

/// The class token of a transformer's output, or the mean of a convolutional network's map.
Row embedding_in(const Tensor& output, bool channels_last) {
  const Indices& shape = output.shape;
  const Index size = std::ssize(output.values);
  if (size == 0 || shape.size() > 4) {
    fail("the encoder's first output, of shape (", listed(shape), "), is no embedding");
  }
  if (shape.size() == 4) {
    const Index channels = shape[channels_last ? 3 : 1];
    return channels_last
               ? Row(Mat::Map(output.values.data(), size / channels, channels).colwise().mean())
               : Row(Mat::Map(output.values.data(), channels, size / channels)
                         .rowwise()
                         .mean()
                         .transpose());
  }
  return Row::Map(output.values.data(), shape.size() == 3 && shape[2] > 1 ? shape[2] : size);
}

/// A row for each patch: a transformer's last tokens that make a square, or a square map's places.
Mat patches_in(const Tensor& output, bool channels_last) {
  const Indices& shape = output.shape;
  const Index size = std::ssize(output.values);
  channels_last = has_channels_last(shape, channels_last);
  if (shape.size() == 3 && shape[1] >= 4 && size > 0) {
    const auto side = static_cast<Index>(std::sqrt(shape[1]));
    return Mat::Map(output.values.data(), shape[1], shape[2]).bottomRows(side * side);
  }
  if (shape.size() != 4 || size == 0 || shape[2] < 2 || shape[2] != shape[channels_last ? 1 : 3]) {
    fail("inspection needs an encoder that gives a square of patches, and this one's first output "
         "has shape (",
         listed(shape), ")");
  }
  const Index places = shape[2] * shape[2];
  return channels_last ? Mat(Mat::Map(output.values.data(), places, size / places))
                       : Mat(Mat::Map(output.values.data(), size / places, places).transpose());
}

/// The user's file, which must be the model's if there is one; or else the kept copy of that.
fs::path onnx_file(const std::string& given, const EncoderInfo* recorded) {
  if (given.empty()) {
    const auto kept = kept_onnx(recorded->sha256);
    if (!kept) {
      fail<FileError>("this model needs its encoder ", recorded->name,
                      ", which is not on this machine; give the file as ", Hint{"encoder"});
    }
    return *kept;
  }
  if (!fs::is_regular_file(given)) {
    fail<OptionError>(Hint{"encoder", given}, ": there is no such file; give ", dinov2_name,
                      ", a folder with its weights, or an ONNX file");
  }
  return given;
}

} // namespace

std::optional<PictureEncoder> PictureEncoder::open(const ReadOptions& options) {
  const EncoderInfo* recorded = options.expected && options.expected->schema.encoder
                                    ? &*options.expected->schema.encoder
                                    : nullptr;
  const std::string& given = options.encoder;
  if (given.empty() && recorded == nullptr) {
    return std::nullopt;
  }
  if (options.expected && recorded == nullptr) {
    fail<OptionError>("this model was trained without an encoder; leave out ", Hint{"encoder"});
  }
  require_onnx_runtime();

  PictureEncoder encoder;
  const bool by_patches = recorded != nullptr ? recorded->patches > 0 : options.inspection;
  const bool built_in = given.empty() ? recorded->sha256 == dinov2_sha256
                                      : given == dinov2_name || fs::is_directory(given);
  const fs::path file = built_in ? fs::path() : onnx_file(given, recorded);
  encoder.info.name = built_in ? dinov2_name : file.filename().string();
  encoder.info.sha256 = built_in ? dinov2_sha256 : onnx_sha256(file);
  if (recorded != nullptr && encoder.info.sha256 != recorded->sha256) {
    fail(given, " is not the ", recorded->name,
         " that this model was trained with, whose SHA-256 is ", recorded->sha256,
         "; give that file, or train again");
  }
  encoder.network_ =
      open_onnx(file, built_in ? dinov2_graph(dinov2_weights(given == dinov2_name ? "" : given),
                                              usual_side, by_patches)
                               : "");
  encoder.channels_last_ =
      encoder.network_.input_shape.size() == 4 && encoder.network_.input_shape[3] == 3;
  if (recorded != nullptr) {
    encoder.info = *recorded;
  } else {
    encoder.settle_input(options);
  }
  if (!built_in) {
    keep_onnx(file, encoder.info.sha256);
  }
  return encoder;
}

void PictureEncoder::settle_input(const ReadOptions& options) {
  const Indices& axes = network_.input_shape;
  if (axes.size() != 4 || (!channels_last_ && axes[1] > 0 && axes[1] != 3)) {
    fail(info.name, " takes an input of shape (", listed(axes), "), and not RGB pictures");
  }
  if (axes[0] > 1 || !network_.uses_floats) {
    fail(info.name,
         " must take one picture at a time, as 32-bit floats, and give its embedding first, "
         "as floats; export it so, with a batch of 1 or of any size");
  }
  const ImageShape asked = options.encoder_size.value_or(ImageShape{usual_side, usual_side});
  const Index height = axes[channels_last_ ? 1 : 2];
  const Index width = axes[channels_last_ ? 2 : 3];
  info.input = {height > 0 ? height : asked.height, width > 0 ? width : asked.width, 3};
  if (options.encoder_size &&
      (info.input.height != asked.height || info.input.width != asked.width)) {
    fail<OptionError>(info.name, " takes only pictures of ", info.input.width, "x",
                      info.input.height, "; leave out ", Hint{"encoder_size"});
  }
  if (info.input.size() > limits::features) {
    fail<OptionError>("an input of ", info.input.width, "x", info.input.height,
                      " is past the limit of ", limits::features, " values");
  }
  info.mean = three_values(options.encoder_mean, "encoder_mean", {0.485F, 0.456F, 0.406F});
  info.deviation = three_values(options.encoder_std, "encoder_std", {0.229F, 0.224F, 0.225F});
  if (std::ranges::min(info.deviation) <= 0) {
    fail<OptionError>(Hint{"encoder_std"}, " must be above 0");
  }
  if (options.inspection) {
    const Tensor blank{channels_last_ ? Indices{1, info.input.height, info.input.width, 3}
                                      : Indices{1, 3, info.input.height, info.input.width},
                       std::vector<float>(info.input.size())};
    info.patches = std::lround(std::sqrt(patches_in(network_.run(blank), channels_last_).rows()));
  }
  info.features = (*this)(Row::Constant(3, 128), {1, 1, 3}).size();
}

Row PictureEncoder::embedding_of(const Tensor& input) const {
  const auto run = [&] {
    const Tensor output = network_.run(input);
    const bool last = has_channels_last(output.shape, channels_last_);
    const Row embedding = embedding_in(output, last);
    // A model of release 0.2 took them to lie as the input's do.
    return info.features == 0 || embedding.size() == info.features
               ? embedding
               : embedding_in(output, channels_last_);
  };
  if (info.patches > 0) {
    return patches_in(network_.run(input), channels_last_).reshaped<Eigen::RowMajor>().transpose();
  }
  if (!remembers) {
    return run();
  }
  const auto bytes_of = [](const auto& values) {
    return std::string(reinterpret_cast<const char*>(values.data()), sizeof(float) * values.size());
  };
  const std::string bytes = remembered(info.sha256 + listed(input.shape) + bytes_of(input.values),
                                       [&] { return bytes_of(run()); });
  Row embedding(bytes.size() / sizeof(float));
  std::memcpy(embedding.data(), bytes.data(), sizeof(float) * embedding.size());
  return embedding;
}

Row PictureEncoder::operator()(const Row& pixels, const ImageShape& shape) const {
  const auto [height, width, channels] = info.input;
  const Blur resize(Taps::cubic(shape.height, height), Taps::cubic(shape.width, width));
  Tensor input{channels_last_ ? Indices{1, height, width, 3} : Indices{1, 3, height, width},
               std::vector<float>(3 * height * width)};
  // Real numbers do not say what white is, so their greatest does.
  const float top = pixels.maxCoeff();
  const float white = top <= 1 ? 1.0F : top < 300 ? 255.0F : 65535.0F;
  for (Index c = 0; c < 3; ++c) {
    const Plane plane =
        (resize(plane_of(pixels.data(), shape, c)).array().max(0.0F).min(white) / white -
         info.mean[c]) /
        info.deviation[c];
    channels_last_ ? put_plane(plane, {height, width, 3}, c, input.values.data())
                   : put_plane(plane, {height, width}, 0, &input.values[c * plane.size()]);
  }
  Row embedding = embedding_of(input);
  if (info.features > 0 && embedding.size() != info.features) {
    fail(info.name, " gave ", embedding.size(), " values, and not ", info.features);
  }
  return embedding;
}

} // namespace vicinal
