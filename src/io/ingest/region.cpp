#include "io/ingest/region.hpp"

#include "base/fail.hpp"
#include "base/number.hpp"
#include "io/formats/cell.hpp"
#include "io/formats/files.hpp"
#include "io/plan/sources.hpp"
#include "kinds/kind.hpp"

#include <ranges>

namespace vicinal {
namespace {

Region box_asked(const std::string& text, const ImageShape& picture) {
  const ImageShape size{picture.height, picture.width};
  std::vector<double> sides;
  for (const auto part : std::views::split(text, ',')) {
    sides.push_back(real_or_nan(trimmed(std::string_view(part.begin(), part.end()))));
  }
  if (text.empty()) {
    return {0, 0, size.width, size.height, size};
  }
  const auto is_whole = [](double side) { return side >= 0 && side == std::floor(side); };
  if (sides.size() != 4 || !std::ranges::all_of(sides, is_whole) || sides[0] >= sides[2] ||
      sides[1] >= sides[3]) {
    fail<OptionError>(Hint{"region", text},
                      " is not allowed: give left, top, right and bottom in pixels, as in "
                      "100,50,400,300");
  }
  if (sides[2] > static_cast<double>(size.width) || sides[3] > static_cast<double>(size.height)) {
    fail<OptionError>(Hint{"region", text}, " does not lie within the pictures, which are ",
                      size.width, "x", size.height);
  }
  return {std::lround(sides[0]), std::lround(sides[1]), std::lround(sides[2]),
          std::lround(sides[3]), size};
}

/// 1 where it is light, and else 0. What is transparent counts as white.
Plane mask_asked(const ReadOptions& options, const ImageShape& size) {
  Plane given = mapped(MatrixView(options.mask_values));
  if (given.size() == 0) {
    naming(options.mask, [&] {
      const Picture picture = read_pictures(ByteSource(options.mask).read(Index{1} << 31)).front();
      const ImageShape grey{picture.shown().height, picture.shown().width};
      given = Plane::Map(conform(picture, grey).eval().data(), grey.height, grey.width);
    });
  }
  constexpr double most_stretch = 0.02;
  if (std::abs(static_cast<double>(given.cols() * size.height) /
                   static_cast<double>(given.rows() * size.width) -
               1) > most_stretch) {
    fail("the mask is ", given.cols(), "x", given.rows(), ", but the pictures are ", size.width,
         "x", size.height, "; draw it on one of them");
  }
  const Plane light = (given.array() > given.maxCoeff() / 2).cast<float>();
  const Row scaled = conform(Picture::of(light.data(), {light.rows(), light.cols()}), size);
  return (Plane::Map(scaled.data(), size.height, size.width).array() > 0.5F).cast<float>();
}

/// The first of the places where a sum is above 0, and the one past the last.
std::pair<Index, Index> extent_of(const Row& sums) {
  const auto is_set = [](float sum) { return sum > 0; };
  const auto first = std::ranges::find_if(sums, is_set);
  const auto last = std::find_if(std::make_reverse_iterator(sums.end()),
                                 std::make_reverse_iterator(first), is_set);
  return {first - sums.begin(), last.base() - sums.begin()};
}

} // namespace

AskedRegion::AskedRegion(const ReadOptions& options, const ImageShape& picture)
    : box(box_asked(options.region, picture)) {
  if (options.mask.empty() && options.mask_values.values.empty()) {
    return;
  }
  const Plane within = mask_asked(options, box.picture)
                           .block(box.top, box.left, box.size().height, box.size().width);
  const auto [left, right] = extent_of(within.colwise().sum());
  const auto [top, bottom] = extent_of(within.rowwise().sum().transpose());
  if (left == right) {
    fail("the mask leaves nothing to look at; paint the part white, and the rest black");
  }
  box = {box.left + left, box.top + top, box.left + right, box.top + bottom, box.picture};
  mask_ = within.block(top, left, bottom - top, right - left);
}

Region AskedRegion::region(const ImageShape& size) const {
  Region all = box;
  if (mask_.size() > 0 && mask_.minCoeff() == 0) {
    constexpr float whole = 0.9999F; // a pixel that is partly outside would show what lies there
    bool is_inside = false;
    all.mask = {0};
    for (const float share :
         conform(Picture::of(mask_.data(), box.size()), {size.height, size.width})) {
      if ((share > whole) != is_inside) {
        is_inside = !is_inside;
        all.mask.push_back(0);
      }
      ++all.mask.back();
    }
    if (all.mask.size() == 1) {
      fail("the mask is too thin for pictures of ", size.width, "x", size.height,
           "; widen it, or ask for more pixels with ", Hint{"resize"});
    }
  }
  return all;
}

Picture cropped(const Picture& picture, const Region& region) {
  const Region box = region.in(picture.shown());
  Picture part = picture;
  std::size_t bytes = picture.depth == Picture::Depth::byte   ? 1
                      : picture.depth == Picture::Depth::word ? 2
                                                              : sizeof(float);
  Row upright;
  if (picture.orientation != 1) {
    upright = conform(picture, picture.shown());
    part = Picture::of(upright.data(), picture.shown());
    bytes = sizeof(float);
  }
  bytes *= part.shape.channels;
  const auto* from = static_cast<const char*>(part.pixels.get());
  const auto pixels = std::make_shared<std::string>();
  for (Index y = box.top; y < box.bottom; ++y) {
    pixels->append(from + (y * part.shape.width + box.left) * bytes, box.size().width * bytes);
  }
  part.shape = {box.size().height, box.size().width, part.shape.channels};
  part.pixels = {pixels, pixels->data()};
  return part;
}

Masking::Masking(const Plane& inside, const ImageShape& size) : channels_(size.channels) {
  const Row shares = conform(Picture::of(inside.data(), {inside.rows(), inside.cols()}),
                             {size.height, size.width});
  const float whole = 0.9999F * shares.maxCoeff();
  Indices sources(shares.size(), -1);
  Indices reached;
  for (Index k = 0; k < shares.size(); ++k) {
    if (shares[k] >= whole) {
      reached.push_back(sources[k] = k);
    }
  }
  for (std::size_t next = 0; next < reached.size(); ++next) { // NOLINT(*-loop-convert): it grows
    const Index k = reached[next];
    const Index x = k % size.width;
    for (const Index other :
         {k - size.width, k + size.width, x > 0 ? k - 1 : k, x + 1 < size.width ? k + 1 : k}) {
      if (other >= 0 && other < shares.size() && sources[other] < 0) {
        sources_.emplace_back(other, sources[other] = sources[k]);
        reached.push_back(other);
      }
    }
  }
}

void Masking::operator()(float* pixels) const {
  for (const auto& [to, from] : sources_) {
    std::copy_n(pixels + from * channels_, channels_, pixels + to * channels_);
  }
}

} // namespace vicinal
