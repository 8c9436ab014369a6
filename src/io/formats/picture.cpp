#include "io/formats/picture.hpp"

#include "base/fail.hpp"
#include "io/formats/decoders.hpp"
#include "vicinal/limits.hpp"

namespace vicinal {
namespace {

/// The share of each new pixel that each old one covers.
Codes area_weights(Index from, Index to) {
  Codes weights(to, from);
  for (Index i = 0; i < to; ++i) {
    weights.startVec(i);
    for (Index j = i * from / to; j * to < (i + 1) * from; ++j) {
      const Index overlap = std::min((i + 1) * from, (j + 1) * to) - std::max(i * from, j * to);
      weights.insertBack(i, j) = static_cast<float>(overlap) / static_cast<float>(from);
    }
  }
  weights.finalize();
  return weights;
}

/// A line of pixels, opaque and from 0 to 255.
Row opaque_line(const Picture& picture, Index y) {
  const Index channels = picture.shape.channels;
  const Index size = picture.shape.width * channels;
  const auto values = [&]<class T>(T /*type*/) {
    return Eigen::RowVectorX<T>::Map(static_cast<const T*>(picture.pixels.get()) + y * size, size)
        .template cast<float>();
  };
  Row line = picture.depth == Picture::Depth::byte   ? Row(values(std::uint8_t{}))
             : picture.depth == Picture::Depth::word ? Row(values(std::uint16_t{}) / 257)
                                                     : Row(values(float{}) * picture.gain);
  if (channels % 2 == 1) {
    return line;
  }
  const auto pixels = Mat::Map(line.data(), picture.shape.width, channels).array();
  if (picture.has_other_band) {
    return pixels.leftCols(channels - 1).reshaped<Eigen::RowMajor>().transpose();
  }
  const Eigen::ArrayXf last = pixels.col(channels - 1) / 255;
  const auto darkness = 255 - pixels.leftCols(channels - 1);
  const Mat opaque =
      picture.inks ? Mat(darkness.colwise() * (1 - last)) : Mat(255 - darkness.colwise() * last);
  return Row::Map(opaque.data(), opaque.size());
}

/// A row for each pixel, in the order that is upright.
Mat turned_upright(const Mat& pixels, Index height, Index width, int orientation) {
  const bool swapped = orientation >= 5;
  const bool mirror_x =
      orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool mirror_y =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Mat upright(pixels.rows(), pixels.cols());
  for (Index i = 0; i < pixels.rows(); ++i) {
    const Index y = swapped ? i % height : i / width;
    const Index x = swapped ? i / height : i % width;
    upright.row(i) =
        pixels.row((mirror_y ? height - 1 - y : y) * width + (mirror_x ? width - 1 - x : x));
  }
  return upright;
}

} // namespace

void check_pixel_limit(Index height, Index width) {
  if (height < 1 || width < 1 || height > limits::pixels / width) {
    fail("the picture is ", width, "x", height, ", and the limit is ", limits::pixels, " pixels");
  }
}

ImageShape Picture::shown() const {
  const Index channels = shape.channels < 3 ? 1 : 3;
  return orientation >= 5 ? ImageShape{shape.width, shape.height, channels}
                          : ImageShape{shape.height, shape.width, channels};
}

std::string picture_format(std::string_view start) {
  using namespace std::string_view_literals;
  const auto has = [&](std::size_t at, std::string_view mark) {
    return start.size() >= at && start.substr(at).starts_with(mark);
  };
  const auto has_brand = [&](std::string_view brand) {
    return has(4, "ftyp") && start.substr(0, 40).find(brand) != std::string_view::npos;
  };
  for (const auto& [format, matches] :
       {std::pair("PNM", is_pnm(start)),
        {"PNG", has(0, "\x89PNG")},
        {"JPEG", has(0, "\xFF\xD8\xFF")},
        {"GIF", has(0, "GIF87a") || has(0, "GIF89a")},
        {"WEBP", has(0, "RIFF") && has(8, "WEBP")},
        {"TIFF", has(0, "II*\0"sv) || has(0, "MM\0*"sv) || has(0, "II+\0"sv) || has(0, "MM\0+"sv)},
        {"BMP", has(0, "BM") && has(16, "\0\0"sv)},
        {"AVIF", has_brand("avif")},
        {"HEIC", has_brand("hei") || has_brand("mif1")}}) {
    if (matches) {
      return format;
    }
  }
  return "";
}

std::vector<Picture> read_pictures(std::string_view bytes) {
  const std::string format = picture_format(bytes);
  if (format.empty()) {
    fail("this is not a PGM, PPM, PNG, JPEG, TIFF, GIF, BMP, WebP, AVIF or HEIC picture");
  }
  std::vector<Picture> pages =
      format == "PNM" ? std::vector{decode_pnm(bytes)} : decode_pictures(bytes, format);
  for (Picture& page : pages) {
    page.orientation = page.orientation >= 1 && page.orientation <= 8 ? page.orientation : 1;
    if (page.shape.channels > 4) {
      fail("the picture has ", page.shape.channels, " channels; save it as an array");
    }
  }
  if (format == "TIFF") {
    apply_tiff_tags(bytes, pages);
  }
  return pages;
}

bool holds_shares(const Picture& picture, float most) {
  return picture.depth == Picture::Depth::real &&
         Row::Map(static_cast<const float*>(picture.pixels.get()), picture.shape.size())
                 .cwiseAbs()
                 .maxCoeff() <= most;
}

Row conform(const Picture& picture, const ImageShape& shape) {
  if (shape.channels != 1 && shape.channels != 3) {
    fail("the model takes ", shape.channels, " channels, which a picture does not have");
  }
  if (picture.shape.channels % 2 == 0 && picture.gain == 1 && holds_shares(picture, 1)) {
    Picture scaled = picture; // its alpha is a share too
    scaled.gain = 255;
    return conform(scaled, shape) / scaled.gain;
  }
  // The picture is turned upright last, when it is small.
  const Index height = picture.orientation >= 5 ? shape.width : shape.height;
  const Index width = picture.orientation >= 5 ? shape.height : shape.width;
  const Index channels = picture.shown().channels;
  const Codes down = area_weights(picture.shape.height, height);
  const Codes across = area_weights(picture.shape.width, width);
  Mat pixels(height * width, channels);
  for (Index y = 0; y < height; ++y) {
    Row line = Row::Zero(picture.shape.width * channels);
    for (Codes::InnerIterator from(down, y); from; ++from) {
      line += from.value() * opaque_line(picture, from.col());
    }
    pixels.middleRows(y * width, width) =
        across * Mat::Map(line.data(), picture.shape.width, channels);
  }
  if (channels !=
      shape.channels) { // Rec. 601 luma, written so that grey stored as colour comes out exactly
    pixels = shape.channels == 3 ? Mat(pixels.replicate(1, 3))
                                 : Mat(pixels.col(1) + 0.299F * (pixels.col(0) - pixels.col(1)) +
                                       0.114F * (pixels.col(2) - pixels.col(1)));
  }
  if (picture.orientation != 1) {
    pixels = turned_upright(pixels, height, width, picture.orientation);
  }
  return Row::Map(pixels.data(), pixels.size());
}

} // namespace vicinal
