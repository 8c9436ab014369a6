#include "io/encoder/encoder.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "io/encoder/dinov2.hpp"
#include "io/encoder/network_output.hpp"
#include "io/encoder/weights.hpp"

#include <cstring>

namespace vicinal {
namespace {

constexpr Index usual_side = 224;

std::array<float, 3> three_values(const std::vector<float>& given, const char* option,
                                  const std::array<float, 3>& otherwise) {
  if (given.size() == 2 || given.size() > 3 ||
      !std::ranges::all_of(given, [](float value) { return std::isfinite(value); })) {
    fail<OptionError>(Hint{option}, " takes one number, or one each for red, green and blue");
  }
  return given.empty() ? otherwise
                       : std::array{given.front(), given[given.size() / 2], given.back()};
}

/// What the options ask for, or else a square of that side. Only patches keep the `proportions`.
ImageShape size_asked(const ReadOptions& options, Index side, const ImageShape& proportions) {
  ImageShape size = options.encoder_size.value_or(ImageShape{0, side});
  if (size.height == 0) {
    const double stretch = options.inspection ? std::sqrt(static_cast<double>(proportions.width) /
                                                          static_cast<double>(proportions.height))
                                              : 1;
    const auto asked = static_cast<double>(size.width);
    size = {std::max(std::lround(asked / stretch), 1L), std::max(std::lround(asked * stretch), 1L)};
  }
  size.channels = 3;
  // The time for one picture grows with the square of its patches, unless it is cut into tiles.
  if (const Index limit = options.inspection ? limits::picture_values : limits::features;
      size.size() > limit) {
    fail<OptionError>("an input of ", size.width, "x", size.height, " is past the limit of ", limit,
                      " values; give a smaller ", Hint{"encoder_size"});
  }
  return size;
}

Index times_into(Index whole, Index part) { return std::max<Index>((whole + part / 2) / part, 1); }

void settle_dinov2(EncoderInfo& info, const ReadOptions& options, const ImageShape& proportions) {
  // By measurement: more patches, or the later layers, find hardly more faults.
  constexpr Index inspected_side = 26 * dinov2_patch;
  constexpr int inspected_layers = 8;
  constexpr Index longest_tile = 42; // in patches; past it, attention takes most of the time
  const ImageShape size =
      size_asked(options, options.inspection ? inspected_side : usual_side, proportions);
  const auto cut = [&](Index pixels) {
    const Index patches = times_into(pixels, dinov2_patch);
    const Index tiles = options.inspection ? (patches + longest_tile - 1) / longest_tile : 1;
    return std::pair(tiles, times_into(patches, tiles) * dinov2_patch);
  };
  const auto [down, height] = cut(size.height);
  const auto [across, width] = cut(size.width);
  info.tile = {height, width, 3};
  info.input = {down * height, across * width, 3};
  info.precision = 8;
  if (options.inspection) {
    info.layers = inspected_layers;
    info.patches = info.input.width / dinov2_patch;
  }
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

std::optional<PictureEncoder> PictureEncoder::open(const ReadOptions& options,
                                                   const ImageShape& proportions) {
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
  EncoderInfo& info = encoder.info;
  const bool built_in = given.empty() ? recorded->sha256 == dinov2_sha256
                                      : given == dinov2_name || fs::is_directory(given);
  const fs::path file = built_in ? fs::path() : onnx_file(given, recorded);
  info.name = built_in ? dinov2_name : file.filename().string();
  info.sha256 = built_in ? dinov2_sha256 : onnx_sha256(file);
  if (recorded != nullptr && info.sha256 != recorded->sha256) {
    fail(given, " is not the ", recorded->name,
         " that this model was trained with, whose SHA-256 is ", recorded->sha256,
         "; give that file, or train again");
  }
  if (recorded != nullptr) {
    info = *recorded;
  } else if (built_in) {
    settle_dinov2(info, options, proportions);
  }
  encoder.network_ = open_onnx(
      file, built_in ? dinov2_graph(dinov2_weights(given == dinov2_name ? "" : given), info) : "");
  encoder.channels_last_ =
      encoder.network_.input_shape.size() == 4 && encoder.network_.input_shape[3] == 3;
  encoder.check_network();
  if (recorded == nullptr) {
    info.mean = three_values(options.encoder_mean, "encoder_mean", {0.485F, 0.456F, 0.406F});
    info.deviation = three_values(options.encoder_std, "encoder_std", {0.229F, 0.224F, 0.225F});
    if (std::ranges::min(info.deviation) <= 0) {
      fail<OptionError>(Hint{"encoder_std"}, " must be above 0");
    }
    if (!built_in) {
      encoder.settle_own_input(options, proportions);
    }
    encoder.settle_output(options.inspection);
  }
  if (!built_in) {
    keep_onnx(file, info.sha256);
  }
  return encoder;
}

void PictureEncoder::check_network() const {
  const Indices& axes = network_.input_shape;
  if (axes.size() != 4 || (!channels_last_ && axes[1] > 0 && axes[1] != 3)) {
    fail(info.name, " takes an input of shape (", listed(axes), "), and not RGB pictures");
  }
  if (axes[0] > 1 || info.output < 0 || info.output >= std::ssize(network_.outputs) ||
      !network_.are_floats[0] || !network_.are_floats[1 + info.output]) {
    fail(info.name, " must take one picture at a time, and give its embedding first, both as "
                    "16-bit or 32-bit floats; export it so, with a batch of 1 or of any size");
  }
}

void PictureEncoder::settle_own_input(const ReadOptions& options, const ImageShape& proportions) {
  const Index height = network_.input_shape[channels_last_ ? 1 : 2];
  const Index width = network_.input_shape[channels_last_ ? 2 : 3];
  // Nothing says which sizes a network of any size can take, so it gets just what is asked.
  const ImageShape asked =
      size_asked(options, usual_side, height > 0 ? proportions : ImageShape{1, 1});
  info.input = info.tile = {height > 0 ? height : asked.height, width > 0 ? width : asked.width, 3};
  if (options.encoder_size && options.inspection) {
    info.input.height *= times_into(asked.height, info.tile.height);
    info.input.width *= times_into(asked.width, info.tile.width);
  } else if (options.encoder_size && info.input != asked) {
    fail<OptionError>(info.name, " takes only pictures of ", info.input.width, "x",
                      info.input.height, "; leave out ", Hint{"encoder_size"});
  }
  if (info.tile.size() > limits::features) {
    fail(info.name, " takes an input past the limit of ", limits::features, " values");
  }
}

void PictureEncoder::settle_output(bool by_patches) {
  const Plane grey = Plane::Zero(info.tile.height, info.tile.width);
  const auto probe = [&] {
    return NetworkOutput(network_.run(tile_of({grey, grey, grey}, 0, 0), info.output), info.tile,
                         channels_last_);
  };
  const NetworkOutput first = probe();
  info.features = first.tokens.cols();
  if (by_patches) {
    if (first.grid.size() < 2) {
      fail("inspection needs an encoder whose first output has a token or a place for each patch, "
           "and ",
           info.name, " gives ", first.tokens.rows(), " for a picture of ", info.tile.width, "x",
           info.tile.height);
    }
    info.patch_lines = first.grid.height * (info.input.height / info.tile.height);
    info.patches = first.grid.width * (info.input.width / info.tile.width);
    info.features *= info.patch_lines * info.patches;
    return;
  }
  // Beside a class token, an exporter's pooler is often a layer that was never trained.
  info.has_class_token = first.has_other_tokens();
  if (const auto pooler = std::ranges::find(network_.outputs, "pooler_output");
      !info.has_class_token && first.grid.size() > 1 && pooler != network_.outputs.end()) {
    info.output = pooler - network_.outputs.begin();
    check_network();
    info.features = probe().tokens.cols();
  }
}

Tensor PictureEncoder::tile_of(const std::array<Plane, 3>& planes, Index top, Index left) const {
  const auto [height, width, channels] = info.tile;
  Tensor input{channels_last_ ? Indices{1, height, width, 3} : Indices{1, 3, height, width},
               std::vector<float>(3 * height * width)};
  for (Index c = 0; c < 3; ++c) {
    const Plane part = planes[c].block(top, left, height, width);
    channels_last_ ? put_plane(part, {height, width, 3}, c, input.values.data())
                   : put_plane(part, {height, width}, 0, &input.values[c * part.size()]);
  }
  return input;
}

Row PictureEncoder::patches_of(const std::array<Plane, 3>& planes) const {
  const ImageShape tiles{info.input.height / info.tile.height, info.input.width / info.tile.width};
  const ImageShape grid{info.patch_lines / tiles.height, info.patches / tiles.width};
  Mat lines(info.patch_lines, info.features / info.patch_lines);
  const Index width = lines.cols() / tiles.width;
  parallel_for(tiles.size(), [&](Index k) {
    const auto [down, across] = std::div(k, tiles.width);
    const Tensor input = tile_of(planes, down * info.tile.height, across * info.tile.width);
    const Mat tokens = NetworkOutput(network_.run(input, 0), info.tile, channels_last_).tokens;
    if (tokens.rows() < grid.size() || tokens.cols() * grid.width != width) {
      fail(info.name, " did not give the ", info.features, " values that it should");
    }
    lines.block(down * grid.height, across * width, grid.height, width) =
        Mat::Map(&tokens(tokens.rows() - grid.size(), 0), grid.height, width);
  });
  return Row::Map(lines.data(), lines.size());
}

Row PictureEncoder::embedding_of(const Tensor& input) const {
  const auto run = [&] {
    const Tensor output = network_.run(input, info.output);
    const Row embedding =
        NetworkOutput(output, info.tile, channels_last_).embedding(info.has_class_token);
    // A model of release 0.2 took the channels to lie as the input's do, whatever the proportions.
    return embedding.size() == info.features
               ? embedding
               : NetworkOutput(output, {1, limits::features}, channels_last_).embedding(true);
  };
  if (!remembers) {
    return run();
  }
  const auto bytes_of = [](const auto& values) {
    return std::string(reinterpret_cast<const char*>(values.data()), sizeof(float) * values.size());
  };
  const std::string bytes = remembered(
      concat(info.sha256, listed(input.shape),
             listed(Indices{info.output, info.has_class_token ? 1 : 0, info.precision})) +
          bytes_of(input.values),
      [&] { return bytes_of(run()); });
  Row embedding(bytes.size() / sizeof(float));
  std::memcpy(embedding.data(), bytes.data(), sizeof(float) * embedding.size());
  return embedding;
}

Row PictureEncoder::operator()(const Row& pixels, const ImageShape& shape, float white) const {
  const auto [height, width, channels] = info.input;
  const Blur resize(Taps::cubic(shape.height, height), Taps::cubic(shape.width, width));
  if (const float top = pixels.maxCoeff(); white == 0) { // a model of format 6 or earlier has none
    white = top <= 1 ? 1.0F : top < 300 ? 255.0F : 65535.0F;
  }
  std::array<Plane, 3> planes;
  for (Index c = 0; c < 3; ++c) {
    planes[c] = (resize(plane_of(pixels.data(), shape, c)).array().max(0.0F).min(white) / white -
                 info.mean[c]) /
                info.deviation[c];
  }
  Row embedding = info.patches > 0 ? patches_of(planes) : embedding_of(tile_of(planes, 0, 0));
  if (embedding.size() != info.features) {
    fail(info.name, " gave ", embedding.size(), " values, and not ", info.features);
  }
  return embedding;
}

} // namespace vicinal
