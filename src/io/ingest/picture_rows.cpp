#include "io/ingest/picture_rows.hpp"

#include "base/fail.hpp"
#include "io/ingest/white.hpp"
#include "kinds/kind.hpp"
#include "numeric/impulses.hpp"

namespace vicinal {
namespace {

/// The middle of a large picture shows in little time whether any value is stuck.
bool may_have_stuck_values(const Picture& picture) {
  constexpr Index lines = 32;
  if (picture.shape.height * picture.shape.width < 100'000 || picture.shape.height <= lines) {
    return true;
  }
  const Index width = picture.shape.width * picture.shape.channels *
                      (picture.depth == Picture::Depth::byte   ? 1
                       : picture.depth == Picture::Depth::word ? 2
                                                               : 4);
  Picture band = picture;
  band.shape.height = lines;
  band.orientation = 1;
  band.pixels = {picture.pixels, static_cast<const char*>(picture.pixels.get()) +
                                     (picture.shape.height - lines) / 2 * width};
  const Row given = conform(band, band.shown());
  Row mended = given;
  fill_impulses(mended.data(), band.shown());
  return mended != given;
}

} // namespace

PictureRows::PictureRows(Collector& collector, const ImageShape& shape)
    : collector_(collector), encoder_(collector.encoder(shape)) {
  const ReadOptions& options = collector.options;
  Schema& schema = collector.data.schema;
  if (!options.encoder.empty()) {
    collector.heeded.insert({"encoder_size", "encoder_mean", "encoder_std"});
  }
  const bool has_pixels =
      encoder_ == nullptr ||
      (options.expected ? options.expected->schema.image.has_value() : options.photographs);
  pixels_ = schema.image = has_pixels ? std::optional(shape) : std::nullopt;
  schema.encoder = encoder_ != nullptr ? std::optional(encoder_->info) : std::nullopt;
  mends_ = schema.mended =
      options.expected ? options.expected->schema.mended
                       : !options.inspection && (options.photographs || encoder_ != nullptr);
  features = (has_pixels ? shape.size() : 0) + (encoder_ != nullptr ? encoder_->info.features : 0);
  if (schema.region && !schema.region->mask.empty()) {
    if (!has_pixels) {
      fail<OptionError>(Hint{"mask"},
                        " needs a model that looks at pixels too; leave out shape=flat");
    }
    masking_.emplace(mask_of(schema, shape), shape);
    if (encoder_ != nullptr) {
      const ImageShape input = encoder_->info.input;
      encoder_masking_.emplace(mask_of(schema, shape), ImageShape{input.height, input.width, 3});
    }
  }
}

Row PictureRows::operator()(const Picture& entire, const std::string& name, bool is_file) const {
  const Schema& schema = collector_.data.schema;
  const float gain = gain_of(schema, entire, is_file);
  const Picture given = schema.region ? cropped(entire, *schema.region) : entire;
  Picture picture = given;
  Row whole;
  // Resizing would smear stuck values. At the model's own size, the model finds them itself.
  const bool resizes = encoder_ != nullptr || given.shown().height != pixels_->height ||
                       given.shown().width != pixels_->width;
  if (collector_.damage || (mends_ && resizes && may_have_stuck_values(given))) {
    whole = conform(given, given.shown());
    picture = Picture::of(whole.data(), given.shown());
    if (collector_.damage) {
      collector_.damage(whole, picture.shape, name);
    }
    fill_impulses(whole.data(), picture.shape);
  }
  Row row(features);
  if (pixels_) {
    row.head(pixels_->size()) = gain * conform(picture, *pixels_);
    masking_ ? (*masking_)(row.data()) : void();
  }
  if (encoder_ != nullptr) {
    // Averaging takes a large picture most of the way, and far sooner than the bicubic filter.
    const auto side = [&](Index own, Index wanted) {
      return encoder_masking_ ? wanted : own > 4 * wanted ? 2 * wanted : own;
    };
    const ImageShape size{side(picture.shown().height, encoder_->info.input.height),
                          side(picture.shown().width, encoder_->info.input.width), 3};
    Row values = gain * conform(picture, size);
    encoder_masking_ ? (*encoder_masking_)(values.data()) : void();
    row.tail(encoder_->info.features) = (*encoder_)(values, size, static_cast<float>(schema.white));
  }
  return row;
}

} // namespace vicinal
