// Signals with several channels, such as a sensor's three axes. A row holds one after another.
#include "kinds/kinds.hpp"
#include "kinds/ridge_views.hpp"
#include "numeric/order.hpp"

namespace vicinal {
namespace {

/// An array of N × channels × length is read as grey pictures, with a line for each channel.
Index channels_in(const Schema& schema) {
  const auto& image = schema.image;
  return image && image->channels == 1 && !schema.encoder ? image->height : schema.channels;
}

class ChannelsKind : public Kind {
public:
  explicit ChannelsKind(const KindRequest& request)
      : Kind(request), channels_(channels_in(request.schema)) {
    drawing = Drawing::curve;
  }

  void amend(Schema& schema) const override {
    schema.image.reset();
    schema.channels = channels_;
  }

  /// A class is seldom at the same time in each sample, so the patterns count most.
  [[nodiscard]] std::vector<View> views(const State& /*kept*/) const override {
    View patterns = patterns_view(5, channels_, features / channels_);
    patterns.links_pools = true;
    return {{"values", features}, standardised_view(0.6F), ranks_view(1, features), patterns};
  }

  /// Each channel has its own units, and may be dead. Its points share them.
  [[nodiscard]] DetectorConfig detector_config(const CommonOptions& options,
                                               const State& scales) const override {
    State shared = scales;
    if (scales.has("column_scales")) {
      Mat own = scales.get("column_scales", 1, features);
      for (auto channel : Mat::Map(own.data(), channels_, features / channels_).rowwise()) {
        channel.setConstant(channel.stableNorm() / std::sqrt(static_cast<float>(channel.size())));
      }
      shared = scales.without({"column_scales"});
      shared.put("column_scales", own);
    }
    return {Kind::detector_config(options, shared).views,
            [channels = channels_](const Mat& samples) {
              return gains_and_offsets(samples, channels);
            }};
  }

private:
  Index channels_;
};

std::optional<Guess> guess_channels(const MatRef& samples, const Schema& schema) {
  const Index channels = channels_in(schema);
  const Index length = channels > 1 ? samples.cols() / channels : 0;
  if (!schema.image) {
    return channels > 1 ? std::optional(Guess{"signal", Odds::sure}) : std::nullopt;
  }
  if (length < std::max(2 * channels, shortest_series) || schema.resized) {
    return {};
  }
  // A picture's line resembles the next, in more than that both are smooth. Light is not negative.
  const bool is_likely = channels < least_picture_side || samples.minCoeff() < 0 ||
                         !lines_tell_more(samples, length, 1);
  return Guess{"signal", is_likely ? Odds::likely : Odds::possible};
}

} // namespace

const KindEntry channels_entry{guess_channels,
                               [](const KindRequest& request) -> std::shared_ptr<const Kind> {
                                 return request.shape == "signal" && channels_in(request.schema) > 1
                                            ? std::make_shared<ChannelsKind>(request)
                                            : nullptr;
                               }};

} // namespace vicinal
