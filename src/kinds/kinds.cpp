#include "kinds/kinds.hpp"

#include "base/fail.hpp"
#include "base/image_shape.hpp"
#include "kinds/picture/picture.hpp"
#include "kinds/signal/curves.hpp"
#include "kinds/signal/signal.hpp"

#include <nlohmann/json.hpp>

namespace vicinal {
namespace {

/// Values that are compared place by place, such as a table's or an embedding's.
class FlatKind : public Kind {
public:
  explicit FlatKind(Index features) : features_(features) {}

  [[nodiscard]] std::vector<View> views() const override { return {{"values", features_}}; }

  void mend(Hypothesis& hypothesis) const override {
    for (auto sample : hypothesis.smooth.rowwise()) {
      if (std::isnan(sample.sum())) {
        sample = interpolated(sample);
      }
    }
  }

private:
  Index features_;
};

Index embedding_beside_picture(const Schema& schema) {
  return schema.image && schema.encoder ? schema.encoder->features : 0;
}

} // namespace

InputKind InputKind::parse(const std::string& text, Index features, const Schema& schema) {
  const auto image = parse_image_shape(text);
  const Index embedding = embedding_beside_picture(schema);
  if (image && image->size() + embedding != features) {
    fail("shape=", text, " makes ", image->size(), " values, but the samples have ", features);
  }
  return image ? InputKind{Type::picture, features, *image, embedding}
               : InputKind{text == "signal" ? Type::signal : Type::flat, features};
}

InputKind InputKind::find(const MatRef& samples, const Schema& schema) {
  if (std::ssize(schema.axis) >= shortest_signal) {
    return {Type::signal, samples.cols()};
  }
  const bool is_known = schema.image || schema.encoder;
  const auto image = is_known ? schema.image : find_picture_shape(samples);
  // A smaller picture has no room for edges, nor for a move.
  const bool is_picture = image && (schema.encoder || std::min(image->height, image->width) >= 8) &&
                          (image->channels == 1 || image->channels == 3);
  return is_picture
             ? InputKind{Type::picture, samples.cols(), *image, embedding_beside_picture(schema)}
             : InputKind{!is_known && are_signals(samples) ? Type::signal : Type::flat,
                         samples.cols()};
}

std::string InputKind::text() const {
  return type == Type::flat ? "flat"
         : type == Type::signal
             ? "signal"
             : concat(image.width, "x", image.height, image.channels > 1 ? "x3" : "");
}

Gate default_gate(const InputKind& input) {
  static const auto fitted = nlohmann::json::parse(
#include "gates.json.inc"
  );
  if (input.type == InputKind::Type::flat) {
    return {};
  }
  return {fitted.at(input.picture() ? "picture" : "signal").get<std::map<std::string, float>>()};
}

State learn_kind(const InputKind& input, Mat& samples, const Classes& classes,
                 const State& earlier) {
  return input.type == InputKind::Type::picture  ? learn_pictures(input.image, samples, earlier)
         : input.type == InputKind::Type::signal ? learn_signals(samples, classes)
                                                 : State();
}

std::shared_ptr<const Kind> make_kind(const InputKind& input, const Mat& samples,
                                      const State& state) {
  if (input.type == InputKind::Type::picture) {
    return picture_kind(input.image, samples, state);
  }
  return input.type == InputKind::Type::signal ? signal_kind(samples, state)
                                               : std::make_shared<FlatKind>(input.features);
}

} // namespace vicinal
