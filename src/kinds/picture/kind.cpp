// Pictures, with or without a network's embedding after their pixels.
#include "base/fail.hpp"
#include "base/image_shape.hpp"
#include "base/parallel.hpp"
#include "kinds/kinds.hpp"
#include "kinds/picture/edges.hpp"
#include "kinds/picture/picture.hpp"
#include "kinds/picture/views.hpp"
#include "numeric/order.hpp"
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
    inside_ = mask_of(request.schema, image);
    const ImageShape size = request.working.value_or(!request.in_detail ? recognised_size(image)
                                                     : request.schema.resized
                                                         ? image // the size was chosen for this
                                                         : Reduction(image, detailed_pixels).shape);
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

  /// Edges bear a small move between the shots. A band of frequencies bears noise and uneven light.
  [[nodiscard]] std::vector<Mat> without_lighting(const MatRef& samples) const override {
    constexpr Index pixels = 1024;
    constexpr float cell = 3;
    const ImageShape& size = samples.cols() == working_features() ? working : layout;
    const Reduction reduction(size, pixels);
    const Edges edges(reduction.shape, cell);
    const Blur fine(reduction.shape, cell / 2);
    const Blur coarse(reduction.shape, cell);
    const float black = std::min(samples.leftCols(size.size()).minCoeff(), 0.0F);
    std::vector<Mat> rows{Mat(samples.rows(), edges.size()),
                          Mat(samples.rows(), reduction.shape.height * reduction.shape.width)};
    parallel_for(samples.rows(), [&](Index i) {
      const Plane plane = reduction(brightness(samples.row(i).data(), size).array() - black);
      const Plane roots = plane.cwiseMax(0).cwiseSqrt();
      rows[0].row(i) = edges(plane);
      rows[1].row(i) = (fine(roots) - coarse(roots)).reshaped().transpose();
    });
    return rows;
  }

  [[nodiscard]] State learn(const Mat& samples, const State& earlier) const override {
    return learn_pictures(working, samples, earlier);
  }

  [[nodiscard]] std::shared_ptr<const FittedKind> fitted(const State& kept) const override {
    return fitted_pictures(layout, working, kept.get("samples", State::some, working_features()),
                           kept);
  }

  [[nodiscard]] Gate gate() const override {
    return with_defaults(Json::parse(
#include "picture_gate.json.inc"
        ));
  }

  [[nodiscard]] std::vector<View> views(const State& kept) const override {
    return picture_views(working, embedding, kept);
  }

  /// A pixel stays if most classmates' are nearer to it than to its repair.
  [[nodiscard]] Row with_sound_values_back(const Row& given, Row repaired, const Mat& classmates,
                                           const State& /*kept*/) const override {
    const Row nearer = ((classmates.rowwise() - given).cwiseAbs().array() * 2 <
                        (classmates.rowwise() - repaired).cwiseAbs().array())
                           .cast<float>()
                           .colwise()
                           .mean();
    return (nearer.array() > 0.5F).select(given, repaired);
  }

  [[nodiscard]] DetectorConfig detector_config(const CommonOptions& /*options*/,
                                               const State& /*scales*/) const override {
    const Row inside =
        resized(inside_.data(), {layout.height, layout.width}, {working.height, working.width});
    return picture_detector_config(
        working, encoder_,
        (Plane::Map(inside.data(), working.height, working.width).array() > inside.maxCoeff() / 2)
            .cast<float>());
  }

  [[nodiscard]] float one_shot_radius(Index /*classes*/) const override {
    return widest_one_shot_radius;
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
  Plane inside_;
};

std::optional<Guess> guess_picture(const MatRef& samples, const Schema& schema) {
  const auto named = [](const ImageShape& image, Odds odds) {
    return Guess{concat(image.width, "x", image.height, image.channels > 1 ? "x3" : ""), odds};
  };
  if (const auto& image = schema.image) {
    return (schema.encoder || std::min(image->height, image->width) >= least_picture_side) &&
                   (image->channels == 1 || image->channels == 3)
               ? std::optional(named(*image, Odds::sure))
               : std::nullopt;
  }
  if (schema.encoder || !schema.axis.empty() || schema.channels > 0) {
    return {};
  }
  const auto tells = [&](const ImageShape& image) {
    return lines_tell_more(samples, image.width * image.channels, image.channels);
  };
  if (const auto image = find_picture_shape(samples)) {
    return named(*image, tells(*image) ? Odds::sure : Odds::possible);
  }
  const Index side = std::lround(std::sqrt(samples.cols()));
  return side >= least_picture_side && side * side == samples.cols() && tells({side, side})
             ? std::optional(named({side, side}, repeat_by_line(samples, {side, side})
                                                     ? Odds::likely
                                                     : Odds::possible))
             : std::nullopt;
}

} // namespace

const KindEntry picture_entry{
    guess_picture, [](const KindRequest& request) -> std::shared_ptr<const Kind> {
      const auto image = parse_image_shape(request.shape);
      return image ? std::make_shared<PictureKind>(request, *image) : nullptr;
    }};

} // namespace vicinal
