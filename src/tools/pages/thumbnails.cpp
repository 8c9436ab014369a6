#include "tools/pages/thumbnails.hpp"

#include "io/formats/picture.hpp"
#include "pipeline/method.hpp"
#include "tools/evaluation/corrupt.hpp"

namespace vicinal {

Thumbnails::Thumbnails(const Dataset& data, std::optional<ImageShape> known, Index side) {
  const auto samples =
      mapped(MatrixView(data.samples)).leftCols(known ? known->size() : data.samples.cols);
  const ValueRange range = value_range(data);
  low_.setConstant(samples.cols(), range.low);
  high_.setConstant(samples.cols(), range.high);
  const auto picture = known || data.schema.encoder || (!data.schema.image && range.low < 0)
                           ? known
                           : picture_shape(data.schema, samples);
  const bool is_picture = picture && (picture->channels == 1 || picture->channels == 3);
  from_ = is_picture ? *picture : ImageShape{1, samples.cols()};
  const Index shrink = 1 + (std::max(from_.height, from_.width) - 1) / (is_picture ? side : 800);
  to_ = {std::max<Index>(from_.height / shrink, 1), std::max<Index>(from_.width / shrink, 1),
         from_.channels};
  if (!is_picture && DataStats{.features = samples.cols()}.is_table() &&
      samples.rows() > 1) { // each in its own units
    low_ = samples.colwise().minCoeff();
    high_ = samples.colwise().maxCoeff();
  }
  description = {{"picture", is_picture},
                 {"guessed", is_picture && !data.schema.image},
                 {"width", to_.width},
                 {"height", to_.height},
                 {"channels", to_.channels}};
  const std::vector<double>& axis = data.schema.axis;
  for (Index k = 0; k < to_.width && !is_picture; ++k) {
    const Index j = (2 * k + 1) * from_.width / (2 * to_.width);
    description["axis"].push_back(axis.empty() ? static_cast<double>(j + 1) : axis[j]);
  }
}

std::string Thumbnails::atom(const Row& values, bool has_scale) const {
  return has_scale ? sample(values)
                   : encoded((values.array() - values.minCoeff()) /
                             (values.maxCoeff() - values.minCoeff() + 1e-30F));
}

std::string Thumbnails::encoded(const Row& shares) const {
  return hexadecimal(conform(Picture::of(shares.data(), from_), to_));
}

std::string hexadecimal(const Row& shares) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const float share : shares) {
    const long byte = share > 0 ? std::lround(255 * std::min(share, 1.0F)) : 0;
    text.append({digits[byte / 16], digits[byte % 16]});
  }
  return text;
}

} // namespace vicinal
