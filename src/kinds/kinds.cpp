#include "kinds/kinds.hpp"

#include "base/fail.hpp"
#include "base/image_shape.hpp"
#include "kinds/picture/picture.hpp"
#include "numeric/plane.hpp"
#include "numeric/curves.hpp"
#include "kinds/signal/signal.hpp"

namespace vicinal {
namespace {

/// Values that are compared place by place, such as a table's or an embedding's.
class FlatKind : public FittedKind {
public:
  explicit FlatKind(Index features) : features_(features) {}

  [[nodiscard]] std::vector<View> views() const override { return {{"values", features_}}; }

  void mend(Hypothesis& hypothesis) const override {
    hypothesis.smooth = interpolated_rows(hypothesis.smooth);
  }

private:
  Index features_;
};

} // namespace

InputKind InputKind::parse(const std::string& text, Index features, const Schema& schema) {
  const auto image = parse_image_shape(text);
  const Index embedding = schema.image && schema.encoder ? schema.encoder->features : 0;
  if (image && image->size() + embedding != features) {
    fail("shape=", text, " makes ", image->size(), " values, but the samples have ", features);
  }
  return image ? InputKind{Type::picture, features, *image, embedding, working_size(*image)}
               : InputKind{text == "signal" ? Type::signal : Type::flat, features};
}

std::string find_shape(const MatRef& samples, const Schema& schema) {
  if (std::ssize(schema.axis) >= shortest_signal) {
    return "signal";
  }
  const bool is_known = schema.image || schema.encoder;
  const auto image = is_known ? schema.image : find_picture_shape(samples);
  // A smaller picture has no room for edges, nor for a move.
  if (image && (schema.encoder || std::min(image->height, image->width) >= 8) &&
      (image->channels == 1 || image->channels == 3)) {
    return concat(image->width, "x", image->height, image->channels > 1 ? "x3" : "");
  }
  return !is_known && are_signals(samples) ? "signal" : "flat";
}

Row InputKind::at_given_size(const Row& values) const {
  return image == working ? values : resized(values.data(), working, image);
}

std::optional<Mat> prepared_for_training(const InputKind& input, const MatRef& samples,
                                         const Classes& classes) {
  if (input.type == InputKind::Type::signal) {
    return mend_training_signals(samples, classes);
  }
  if (samples.cols() != input.working_features()) {
    return shrunk_pictures(samples, input.image, input.working);
  }
  return std::nullopt;
}

State learn_kind(const InputKind& input, Mat& samples, const State& earlier) {
  if (input.type == InputKind::Type::signal) {
    State state;
    state.put("peak_width", Mat(Mat::Constant(1, 1, peak_width(samples, earlier))));
    return state;
  }
  return input.picture() ? learn_pictures(input.working, samples, earlier) : State();
}

std::shared_ptr<const FittedKind> make_kind(const InputKind& input, const Mat& samples,
                                      const State& state) {
  if (input.picture()) {
    return picture_kind(input.image, input.working, samples, state);
  }
  return input.type == InputKind::Type::signal ? signal_kind(samples, state)
                                               : std::make_shared<FlatKind>(input.features);
}

} // namespace vicinal
