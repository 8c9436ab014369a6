// Pictures, through libvips.
#include "system/pictures.hpp"

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "io/formats/decoders.hpp"

#include <mutex>
#include <vips/vips8>

namespace vicinal {
namespace {

using vips::VImage;

bool owns_vips = false;

void start_vips() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (vips_init("vicinal") != 0) {
      fail("libvips did not start: ", vips_error_buffer());
    }
    if (owns_vips) {
      vips_concurrency_set(1);
      vips_cache_set_max(0);
    }
  });
}

/// Only that format's own loader is ever run.
VImage load(std::string_view bytes, const std::string& format, int page) {
  static const std::map<std::string, const char*> loaders{
      {"PNG", "pngload_buffer"},   {"JPEG", "jpegload_buffer"}, {"GIF", "gifload_buffer"},
      {"WEBP", "webpload_buffer"}, {"TIFF", "tiffload_buffer"}, {"BMP", "magickload_buffer"},
      {"AVIF", "heifload_buffer"}, {"HEIC", "heifload_buffer"}};
  start_vips();
  VImage image;
  VipsBlob* blob = vips_blob_copy(bytes.data(), bytes.size()); // a cache may outlive the bytes
  vips::VOption* options = VImage::option()
                               ->set("buffer", blob)
                               ->set("out", &image)
                               ->set("access", VIPS_ACCESS_SEQUENTIAL)
                               ->set("fail_on", VIPS_FAIL_ON_ERROR);
  vips_area_unref(VIPS_AREA(blob));
  VImage::call(loaders.at(format), page > 0 ? options->set("page", page) : options);
  return image;
}

Picture decoded(VImage image) {
  check_pixel_limit(image.height(), image.width());
  const int orientation = vips_image_get_orientation(image.get_image());
  if (image.interpretation() == VIPS_INTERPRETATION_LAB ||
      image.interpretation() == VIPS_INTERPRETATION_LABS || image.coding() != VIPS_CODING_NONE) {
    image = image.colourspace(VIPS_INTERPRETATION_sRGB);
  }
  const auto depth = image.format() == VIPS_FORMAT_UCHAR    ? Picture::Depth::byte
                     : image.format() == VIPS_FORMAT_USHORT ? Picture::Depth::word
                                                            : Picture::Depth::real;
  if (depth == Picture::Depth::real) {
    image = image.cast(VIPS_FORMAT_FLOAT);
  }

  // A region is computed on this thread, where write_to_memory would start others.
  const std::shared_ptr<VipsRegion> region(vips_region_new(image.get_image()), g_object_unref);
  const std::size_t line = VIPS_IMAGE_SIZEOF_LINE(image.get_image());
  // NOLINTNEXTLINE(*-avoid-c-arrays): it is not cleared first
  const std::shared_ptr<char[]> pixels(new char[line * image.height()]);
  for (VipsRect strip{0, 0, image.width(), 0}; (strip.top += strip.height) < image.height();) {
    strip.height = std::min(64, image.height() - strip.top);
    if (vips_region_prepare(region.get(), &strip) != 0) {
      throw vips::VError();
    }
    for (int y = strip.top; y < strip.top + strip.height; ++y) {
      std::copy_n(VIPS_REGION_ADDR(region, 0, y), line, pixels.get() + y * line);
    }
  }
  return {{image.height(), image.width(), image.bands()},
          depth,
          pixels,
          orientation,
          image.interpretation() == VIPS_INTERPRETATION_CMYK};
}

/// Nothing if the format of that `suffix` cannot hold it.
std::optional<std::string> saved(const Picture& picture, const std::string& suffix) {
  start_vips();
  const auto [height, width, channels] = picture.shape;
  const bool deep = picture.depth == Picture::Depth::word;
  const VipsBandFormat depth = deep                                    ? VIPS_FORMAT_USHORT
                               : picture.depth == Picture::Depth::byte ? VIPS_FORMAT_UCHAR
                                                                       : VIPS_FORMAT_FLOAT;
  const auto colours = channels == 1
                           ? (deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W)
                           : (deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB);
  void* bytes = nullptr;
  std::size_t size = 0;
  try {
    VImage::new_from_memory(
        const_cast<void*>(picture.pixels.get()), vips_format_sizeof(depth) * picture.shape.size(),
        static_cast<int>(width), static_cast<int>(height), static_cast<int>(channels), depth)
        .copy(VImage::option()->set("interpretation", colours))
        .write_to_buffer(suffix.c_str(), &bytes, &size,
                         suffix == ".bmp" ? VImage::option()->set("format", "bmp") : nullptr);
  } catch (const vips::VError&) {
    vips_error_clear();
    return {};
  }
  const std::unique_ptr<void, decltype(&g_free)> held(bytes, g_free);
  return std::string(static_cast<const char*>(bytes), size);
}

} // namespace

void own_libvips() {
  owns_vips = true;
  g_log_set_handler(
      "VIPS", G_LOG_LEVEL_WARNING, [](const char*, GLogLevelFlags, const char*, void*) {}, nullptr);
}

std::vector<Picture> decode_pictures(std::string_view bytes, const std::string& format) {
  try {
    const VImage first = load(bytes, format, 0);
    const int count = format == "TIFF" ? vips_image_get_n_pages(first.get_image()) : 1;
    check_pixel_limit(first.height(), first.width());
    require_memory(static_cast<double>(VIPS_IMAGE_SIZEOF_IMAGE(first.get_image())) * count,
                   "the picture", "save fewer pages in a file");
    // As Pillow and Windows have it, the fourth byte of a plain BMP is padding.
    const bool padded =
        format == "BMP" && first.bands() == 4 && bytes.size() > 30 && bytes[30] == 0;
    std::vector<Picture> pages{
        decoded(padded ? first.extract_band(0, VImage::option()->set("n", 3)) : first)};
    for (int page = 1; page < count; ++page) {
      pages.push_back(decoded(load(bytes, format, page)));
    }
    return pages;
  } catch (const vips::VError&) {
    vips_error_clear();
    fail("the ", format, " picture is damaged, or of a kind that cannot be read");
  }
}

Mask lettering(const std::string& text) {
  start_vips();
  const std::unique_ptr<char, decltype(&g_free)> valid(g_utf8_make_valid(text.c_str(), -1), g_free);
  const std::unique_ptr<char, decltype(&g_free)> escaped(g_markup_escape_text(valid.get(), -1),
                                                         g_free);
  try {
    const Picture ink =
        decoded(VImage::text(escaped.get(), VImage::option()->set("font", "sans 15")));
    return Mask::Map(static_cast<const std::uint8_t*>(ink.pixels.get()), ink.shape.height,
                     ink.shape.width);
  } catch (const vips::VError&) {
    vips_error_clear();
    fail("the picture's legend could not be drawn; install a font, such as fonts-dejavu-core");
  }
}

std::string jpeg_address(const Mask& lines, int channels) {
  const std::string bytes =
      saved(picture_of_lines(lines, channels), ".jpg[Q=85,strip]").value_or("");
  const std::unique_ptr<char, decltype(&g_free)> text(
      g_base64_encode(reinterpret_cast<const guchar*>(bytes.data()), bytes.size()), g_free);
  return concat("data:image/jpeg;base64,", text.get());
}

std::optional<std::string> encode_pixels(const Picture& picture, const std::string& format) {
  static const std::map<std::string, const char*> suffixes{{"PNG", ".png"},
                                                           {"JPEG", ".jpg[Q=98]"},
                                                           {"GIF", ".gif[dither=0]"},
                                                           {"WEBP", ".webp[lossless]"},
                                                           {"TIFF", ".tif[compression=deflate]"},
                                                           {"BMP", ".bmp"},
                                                           {"AVIF", ".avif[lossless]"},
                                                           {"HEIC", ".heic[lossless]"}};
  return saved(picture, suffixes.at(format));
}

} // namespace vicinal
