#include "tools/pages/thumbnails.hpp"

#include "io/formats/decoders.hpp"
#include "kinds/kind.hpp"
#include "numeric/curves.hpp"
#include "pipeline/method.hpp"
#include "tasks/table_coding.hpp"
#include "tools/evaluation/corrupt.hpp"

namespace vicinal {
namespace {

/// Nothing unless the sample was read from a picture file that is still there.
std::optional<Picture> original_of(const Dataset& data, Index row) {
  constexpr Index telling_bytes = 64;
  std::error_code absent;
  if (data.sizes.empty() || data.names.empty() || !fs::is_regular_file(data.names[row], absent) ||
      picture_format(ByteSource(data.names[row]).read(telling_bytes)).empty()) {
    return {};
  }
  Picture picture = read_pictures(ByteSource(data.names[row]).read(Index{1} << 31)).front();
  picture.orientation = data.schema.upright ? picture.orientation : 1;
  picture.gain = data.schema.scales_shares && holds_shares(picture) ? 255 : 1;
  const ImageShape size = picture.shown();
  return size.height == data.sizes[row].height && size.width == data.sizes[row].width
             ? std::optional(picture)
             : std::nullopt;
}

/// A sample shows only its region. The rest of its picture is blank.
Row in_its_picture(const Row& values, const ImageShape& shape, const Region& region, float blank) {
  const Index channels = shape.channels;
  const ImageShape size{region.size().height, region.size().width, channels};
  Mat lines = Mat::Constant(region.picture.height, region.picture.width * channels, blank);
  lines.block(region.top, region.left * channels, size.height, size.width * channels) =
      Mat::Map(conform(Picture::of(values.data(), shape), size).eval().data(), size.height,
               size.width * channels);
  return Row::Map(lines.data(), lines.size());
}

} // namespace

Thumbnails::Thumbnails(const Dataset& data, std::optional<ImageShape> known) {
  constexpr Index side = 64;
  const Schema& schema = data.schema;
  const Index spectra = schema.channels * (schema.frame / 2 + 1);
  const bool has_axis = !schema.axis.empty() || (schema.frame > 0 && schema.channels == 1);
  const auto samples = mapped(MatrixView(data.samples))
                           .leftCols(known              ? known->size()
                                     : schema.frame > 0 ? spectra
                                                        : data.samples.cols);
  const ValueRange range = value_range(data);
  low_.setConstant(samples.cols(), range.low);
  high_.setConstant(samples.cols(), range.high);
  const auto picture =
      known || schema.frame > 0 || data.schema.encoder || (!data.schema.image && range.low < 0)
          ? known
          : picture_shape(data.schema, samples);
  is_picture_ = picture && (picture->channels == 1 || picture->channels == 3);
  from_ = is_picture_ ? *picture : ImageShape{1, samples.cols()};
  const Index shrink = 1 + (std::max(from_.height, from_.width) - 1) / (is_picture_ ? side : 800);
  to_ = {std::max<Index>(from_.height / shrink, 1), std::max<Index>(from_.width / shrink, 1),
         from_.channels};
  if (!is_picture_ && DataStats{.features = samples.cols()}.is_table() &&
      samples.rows() > 1) { // each in its own units
    low_ = samples.colwise().minCoeff();
    high_ = samples.colwise().maxCoeff();
  }
  brightest_ =
      std::max((samples.maxCoeff() - range.low) / span()[0], std::numeric_limits<float>::min());
  description = {{"picture", is_picture_},   {"guessed", is_picture_ && !data.schema.image},
                 {"width", to_.width},       {"height", to_.height},
                 {"channels", to_.channels}, {"has_axis", has_axis}};
  for (Index k = 0; k < to_.width && !is_picture_; ++k) {
    const Index j = (2 * k + 1) * from_.width / (2 * to_.width);
    description["axis"].push_back(has_axis ? place_of(schema, j) : static_cast<double>(j + 1));
  }
}

std::string Thumbnails::atom(const Row& values, bool has_scale) const {
  return has_scale ? sample(values)
                   : encoded((values.array() - values.minCoeff()) /
                             (values.maxCoeff() - values.minCoeff() + 1e-30F));
}

Json Thumbnails::sharp(const Dataset& data, Index row) const {
  const Row values = mapped(MatrixView(data.samples)).row(row).head(from_.size());
  if (is_picture_) {
    constexpr Index longest_side = 800; // sharp on a screen, at about 80 kB
    const Row whole =
        data.schema.region ? in_its_picture(values, from_, *data.schema.region, low_[0]) : values;
    const Picture picture = original_of(data, row).value_or(Picture::of(
        whole.data(), data.schema.region
                          ? ImageShape{data.schema.region->picture.height,
                                       data.schema.region->picture.width, from_.channels}
                          : from_));
    ImageShape size = picture.shown();
    const Index longest = std::max({size.height, size.width, longest_side});
    size.height = std::max<Index>(size.height * longest_side / longest, 1);
    size.width = std::max<Index>(size.width * longest_side / longest, 1);
    constexpr float too_dark = 0.25F; // as are 12 bits in a file of 16
    const Row shares = (conform(picture, size).array() - low_[0]) / span()[0];
    const float white = brightest_ < too_dark ? brightest_ : 1;
    const Row levels = (255 * shares.array() / white).max(0.0F).min(255.0F);
    const Mask lines = Mat::Map(levels.data(), size.height, size.width * size.channels)
                           .array()
                           .round()
                           .cast<std::uint8_t>();
    return {{"picture", jpeg_address(lines, static_cast<int>(size.channels))}};
  }
  const std::vector<Column>& columns = data.schema.columns;
  const bool has_categories =
      std::ranges::any_of(columns, [](const Column& one) { return !one.categories.empty(); });
  if ((!DataStats{.features = values.size()}.is_table() && !has_categories) ||
      !data.schema.axis.empty()) {
    return {{"curve", atom(interpolated(values), false)}};
  }
  Json cells = Json::array();
  for (const Labels& names = data.schema.feature_names; const float value : values) {
    const Column column = columns.empty() ? Column() : columns[cells.size()];
    const bool is_plain = column.categories.empty() && column.offset == 0 && !std::isnan(value);
    cells.push_back(
        Json::array({names.empty() ? concat("column ", cells.size()) : names[cells.size()],
                     is_plain ? Json(value) : Json(cell_text(column, value))}));
  }
  return {{"cells", cells}};
}

std::string Thumbnails::encoded(const Row& shares) const {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const float share : conform(Picture::of(shares.data(), from_), to_)) {
    const long byte = share > 0 ? std::lround(255 * std::min(share, 1.0F)) : 0;
    text.append({digits[byte / 16], digits[byte % 16]});
  }
  return text;
}

} // namespace vicinal
