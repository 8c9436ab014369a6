// Pictures, with or without a network's embedding after their pixels.
#include "kinds/kind.hpp"

#include "base/fail.hpp"
#include "base/image_shape.hpp"
#include "kinds/picture/picture.hpp"
#include "numeric/plane.hpp"
#include "pipeline/json.hpp"

namespace vicinal {
namespace {

/// More pixels only cost time and room. One a little past that size is not worth resampling.
ImageShape recognised_size(const ImageShape& given) {
  constexpr Index enough = 3000;
  constexpr Index too_many = 5000;
  return given.height * given.width > too_many ? Reduction(given, enough).shape : given;
}

class PictureKind : public Kind {
public:
  PictureKind(const KindRequest& request, const ImageShape& image)
      : Kind(request), encoder_(request.schema.image ? request.schema.encoder : std::nullopt),
        is_from_files_(request.schema.image.has_value()) {
    embedding = encoder_ ? encoder_->features : 0;
    if (image.size() + embedding != features) {
      fail("shape=", shape, " makes ", image.size(), " values, but the samples have ", features);
    }
    layout = image;
    const ImageShape size = request.working.value_or(
        request.in_detail ? Reduction(image, inspected_pixels).shape : recognised_size(image));
    working = {std::clamp<Index>(size.height, 1, image.height),
               std::clamp<Index>(size.width, 1, image.width), image.channels};
    drawing = Drawing::picture;
    has_nuisances = has_full_scale = true;
  }

  [[nodiscard]] std::optional<Mat> conformed(const MatRef& samples) const override {
    return samples.cols() == working_features()
               ? std::nullopt
               : std::optional(shrunk_pictures(samples, layout, working));
  }

  [[nodiscard]] Row at_given_size(const Row& values) const override {
    return layout == working ? values : resized(values.data(), working, layout);
  }

  [[nodiscard]] State learn(Mat& samples, const State& earlier) const override {
    return learn_pictures(working, samples, earlier);
  }

  [[nodiscard]] std::shared_ptr<const FittedKind> fitted(const State& kept) const override {
    return fitted_pictures(layout, working, kept.get("samples", State::some, working_features()),
                           kept);
  }

  [[nodiscard]] Gate gate() const override {
    return {Json::parse(
#include "picture_gate.json.inc"
                )
                .get<std::map<std::string, float>>()};
  }

  [[nodiscard]] Inspected inspected(const Preprocessing& /*preprocessing*/) const override {
    return encoder_ && encoder_->patches > 0 ? inspected_patches(encoder_->patches, embedding)
                                             : inspected_planes(working);
  }

  [[nodiscard]] std::optional<Message> advice(double accuracy) const override {
    constexpr Index smallest_photograph = Index{32} * 32;
    constexpr double usual_with_encoder = 0.8;
    if (!is_from_files_ || encoder_ || layout.size() < smallest_photograph ||
        accuracy >= usual_with_encoder) {
      return {};
    }
    return Message("the held-out accuracy is low; if these are ordinary photographs, try ",
                   Hint{"encoder", "dinov2-small"});
  }

private:
  std::optional<EncoderInfo> encoder_;
  bool is_from_files_;
};

std::optional<std::string> guess_picture(const MatRef& samples, const Schema& schema) {
  constexpr Index least_side = 8; // a smaller picture has no room for edges, nor for a move
  const bool is_known = schema.image || schema.encoder || !schema.axis.empty();
  const auto image = is_known ? schema.image : find_picture_shape(samples);
  if (image && (schema.encoder || std::min(image->height, image->width) >= least_side) &&
      (image->channels == 1 || image->channels == 3)) {
    return concat(image->width, "x", image->height, image->channels > 1 ? "x3" : "");
  }
  return {};
}

} // namespace

extern const KindEntry picture_entry{
    guess_picture, [](const KindRequest& request) -> std::shared_ptr<const Kind> {
      const auto image = parse_image_shape(request.shape);
      return image ? std::make_shared<PictureKind>(request, *image) : nullptr;
    }};

} // namespace vicinal
