// Brings pictures to one size, and makes samples of them.
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "io/ingest/picture_rows.hpp"
#include "io/ingest/readers.hpp"
#include "io/ingest/white.hpp"
#include "kinds/kind.hpp"
#include "vicinal/limits.hpp"

#include <utility>

namespace vicinal {
namespace {

constexpr Index sensible_pixels = Index{64} * 64;

std::string size_of(const ImageShape& shape) { return concat(shape.width, "x", shape.height); }
double aspect_of(const ImageShape& shape) {
  return static_cast<double>(shape.width) / static_cast<double>(shape.height);
}
bool same_size(const ImageShape& a, const ImageShape& b) {
  return a.height == b.height && a.width == b.width;
}

std::vector<Picture> pages_of(const SampleFile& file, bool name_the_file) {
  try {
    return file.picture ? std::vector{file.picture()}
                        : read_pictures(ByteSource(file.path).read(Index{1} << 31));
  } catch (const Error& error) {
    if (!name_the_file) {
      throw;
    }
    if (dynamic_cast<const FileError*>(&error) != nullptr) {
      fail<FileError>(message_of(error));
    }
    fail(file.path.string(), ": ", message_of(error), "; leave it out with ", Hint{"exclude"});
  }
}

/// Without decoding a file: only PNG and TIFF have 16 bits, and a PNG's header says so.
bool may_be_deep(const SampleFile& file) {
  constexpr std::size_t png_depth = 24;
  if (std::error_code absent; file.picture || !fs::is_regular_file(file.path, absent)) {
    return file.picture != nullptr;
  }
  const std::string start = ByteSource(file.path).read(64);
  const std::string format = picture_format(start);
  return format == "TIFF" ||
         (format == "PNG" && start.size() > png_depth && start[png_depth] == 16);
}

/// A size with the median proportions and area, but no more pixels than recognition gains from.
ImageShape sensible_size(std::vector<ImageShape> shapes, Index most = sensible_pixels) {
  const auto middle = shapes.begin() + std::ssize(shapes) / 2;
  std::ranges::nth_element(shapes, middle, {}, aspect_of);
  const double aspect = aspect_of(*middle);
  std::ranges::nth_element(shapes, middle, {},
                           [](const ImageShape& shape) { return shape.height * shape.width; });
  const auto pixels = static_cast<double>(std::min(middle->height * middle->width, most));
  return {std::max(std::lround(std::sqrt(pixels / aspect)), 1L),
          std::max(std::lround(std::sqrt(pixels * aspect)), 1L)};
}

class PictureReader {
public:
  PictureReader(Collector& collector, const SampleFiles& files)
      : collector_(collector), options_(collector.options), schema_(collector.data.schema),
        files_(files), shape_(schema_.image ? *schema_.image : settle_region(settle_shape())),
        rows_(collector, shape_) {
    collector.heeded.insert({"resize", "colour"});
    collector.expect(std::ssize(files), rows_.features);
  }

  void run() {
    const Index batch =
        std::clamp<Index>((Index{1} << 22) / rows_.features, 2, schema_.encoder ? 32 : 512);
    for (Index first = 0; first < std::ssize(files_); first += batch) {
      report_progress(schema_.encoder ? "encoding pictures" : "reading pictures", first,
                      std::ssize(files_));
      std::vector<std::vector<Page>> read(std::min(batch, std::ssize(files_) - first));
      parallel_for(std::ssize(read), [&](Index k) {
        const SampleFile& file = files_[first + k];
        const auto work = [&] { read[k] = load(file); };
        files_.size() > 1 ? collector_.for_file(file.path, work) : work();
      });
      for (Index k = 0; k < std::ssize(read); ++k) {
        const SampleFile& file = files_[first + k];
        const auto work = [&] { add(file, read[k]); };
        files_.size() > 1 ? collector_.for_file(file.path, work) : work();
      }
    }
  }

private:
  struct Page {
    /// None for a preview.
    Row values;
    /// Without its pixels.
    Picture own;
  };

  /// Gives the schema its mask, at the `shape` that the samples will have.
  ImageShape settle_region(const ImageShape& shape) {
    if (asked_) {
      schema_.region = asked_->region(shape);
    }
    return shape;
  }

  /// The size of the part of a picture that is looked at.
  [[nodiscard]] ImageShape size_seen(const Picture& picture) const {
    const ImageShape own = upright(picture).shown();
    const ImageShape size = schema_.region ? schema_.region->in(own).size() : own;
    return {size.height, size.width, own.channels};
  }

  /// The model's shape, else the one asked for, else what a few of the pictures suggest.
  ImageShape settle_shape() {
    if (options_.expected &&
        (options_.expected->schema.image || options_.expected->schema.encoder)) {
      schema_ = options_.expected->schema;
      if (schema_.white > 0 && schema_.deep_white == 0 && may_be_deep(files_.front())) {
        settle_white(collector_, some_pictures(), !files_.front().picture);
      }
      schema_.resized = schema_.resized || options_.resize;
      return schema_.image.value_or(ImageShape{1, 1});
    }
    schema_.upright = !options_.expected || options_.expected->schema.upright;
    look_at_some();
    if (options_.shape && !options_.resize) {
      schema_.resized = true;
      return *options_.shape;
    }
    schema_.resized = options_.resize.has_value();
    // Whether colour tells the classes apart is for the fit to find.
    const bool has_colour =
        options_.photographs && std::ranges::count(seen_, 3, &ImageShape::channels) > 0;
    if (options_.resize) {
      seen_.clear();
    }
    ImageShape shape = options_.resize.value_or(seen_.empty() ? ImageShape{} : seen_.front());
    const bool mixed = !std::ranges::all_of(
        seen_, [&](const ImageShape& other) { return same_size(shape, other); });
    const bool photographs =
        (options_.photographs || options_.inspection) &&
        std::ranges::any_of(seen_, [&](const ImageShape& own) {
          return own.channels == 3 && (encodes(options_) || options_.inspection ||
                                       own.height * own.width > 4 * sensible_pixels);
        });
    const bool encoded = encodes(options_);
    shape.channels = options_.colour || has_colour ? 3 : 1;
    if (options_.shape) {
      shape.channels = options_.shape->channels;
    }
    if (!options_.resize && !options_.expected &&
        (mixed || photographs || encoded || shape.size() > limits::features)) {
      const ImageShape size =
          sensible_size(seen_, options_.inspection ? detailed_pixels : sensible_pixels);
      shape = {size.height, size.width, shape.channels};
      schema_.resized = true;
      collector_.note(encoded || (!mixed && same_size(shape, seen_.front())) ? Note::Type::detail
                                                                             : Note::Type::decision,
                      resizing(encoded ? "the pixels only add to the embeddings"
                               : mixed ? "the pictures differ in size"
                                       : "the pictures are large",
                               shape),
                      photographs ? ", and colour is kept" : "");
    }
    return shape;
  }

  /// A few from all over the set. One that cannot be read is left to its turn.
  [[nodiscard]] std::vector<Picture> some_pictures() const {
    std::vector<Picture> some(
        std::min<std::size_t>(files_.size(), may_be_deep(files_.front()) ? 16 : 8));
    parallel_for(std::ssize(some), [&](Index k) {
      try {
        some[k] = pages_of(files_[k * files_.size() / some.size()], files_.size() > 1).front();
      } catch (const Error&) {
        if (!options_.expected || !collector_.excuse || files_.size() == 1) {
          throw;
        }
      }
    });
    std::erase_if(some, [](const Picture& picture) { return !picture.pixels; });
    return some;
  }

  void look_at_some() {
    const std::vector<Picture> some = some_pictures();
    schema_.scales_shares = !files_.front().picture && !options_.expected;
    if (!options_.expected && asks_for_region(options_)) {
      schema_.region = asked_.emplace(options_, upright(some.front()).shown()).box;
      collector_.heeded.insert({"region", "mask"});
    }
    for (const Picture& picture : some) {
      seen_.push_back(size_seen(picture));
      schema_.scales_shares &= picture.depth != Picture::Depth::real || holds_shares(picture, 1.5F);
    }
    settle_white(collector_, some,
                 !files_.front().picture || std::ranges::any_of(some, is_decoded));
  }

  /// As Pillow's images and a camera's frames are, and arrays are not.
  static bool is_decoded(const Picture& picture) { return picture.depth != Picture::Depth::real; }

  static Message resizing(const std::string& reason, const ImageShape& shape) {
    return Message(reason, ", so they are scaled to ", size_of(shape), " (", Hint{"resize"},
                   " sets another size)");
  }

  [[nodiscard]] Picture upright(Picture picture) const {
    picture.orientation = schema_.upright ? picture.orientation : 1;
    return picture;
  }

  [[nodiscard]] std::vector<Page> load(const SampleFile& file) const {
    std::vector<Picture> pictures = pages_of(file, files_.size() > 1);
    if (pictures.front().is_channel && options_.layout.empty()) {
      fail("the pages of ", file.path.string(),
           " are channels of one picture; save it as RGB, or give ", Hint{"layout", "rows"},
           " if each is a sample");
    }
    const Index largest =
        std::ranges::max(pictures, {}, [](const Picture& one) { return one.shown().size(); })
            .shown()
            .size();
    std::vector<Page> pages;
    for (Picture& picture : pictures) {
      picture.gain = schema_.scales_shares && !file.picture && holds_shares(picture) ? 255 : 1;
      const bool is_preview = 4 * picture.shown().size() <= largest;
      pages.push_back({is_preview
                           ? Row()
                           : rows_(upright(picture), file.path.filename().string(), !file.picture),
                       picture});
      pages.back().own.pixels.reset();
    }
    return pages;
  }

  void check_size(const ImageShape& own, const std::string& name) {
    const ImageShape& shape = shape_;
    if (schema_.resized || same_size(own, shape)) {
      return;
    }
    if (!options_.expected) {
      seen_.insert(seen_.end(), {own, shape});
      const ImageShape size = sensible_size(seen_);
      throw MixedSizes(size, resizing(concat(name, " is ", size_of(own),
                                             ", and other pictures are ", size_of(shape)),
                                      size));
    }
    if (!options_.expected->schema.image ||
        std::abs(std::log(aspect_of(own) / aspect_of(shape))) > 0.1) {
      fail(name, " is ", size_of(own), ", but the model's pictures are ", size_of(shape),
           "; turn or crop it, or stretch it with ", Hint{"resize", size_of(shape)});
    }
    collector_.note(Note::Type::decision, "pictures of another size are scaled to the model's ",
                    size_of(shape));
  }

  void add(const SampleFile& file, const std::vector<Page>& pages) {
    const auto samples =
        std::ranges::count_if(pages, [](const Page& page) { return page.values.size() > 0; });
    for (std::size_t k = 0; k < pages.size(); ++k) {
      const std::string numbered = concat(file.path.string(), "#", k + 1);
      if (pages[k].values.size() == 0) {
        collector_.account.skip("page", numbered, "of a preview's size");
        continue;
      }
      if (samples > 1) {
        collector_.account.assign(Role::sample, "page", numbered);
      }
      const std::string name = samples > 1 ? numbered : file.path.string();
      check(pages[k].own, name);
      const Row& values = pages[k].values;
      collector_.add(std::vector<double>(values.begin(), values.end()), file.label,
                     {name, {}, upright(pages[k].own).shown(), file.group});
    }
  }

  void check(const Picture& own, const std::string& name) {
    if (const auto& region = schema_.region) {
      constexpr double most_stretch = 0.02;
      const ImageShape size = upright(own).shown();
      if (std::abs(std::log(aspect_of(size) / aspect_of(region->picture))) > most_stretch) {
        fail(name, " is ", size_of(size), ", but the region is of pictures of ",
             size_of(region->picture), "; give whole pictures of those proportions");
      }
    }
    check_size(size_seen(own), name);
    if (own.is_channel) {
      collector_.heeded.insert("layout");
    }
    if (own.has_other_band) {
      collector_.account.skip("band", name, "beyond red, green and blue");
    }
    if (own.gain != 1) {
      collector_.note(Note::Type::decision, "pictures from 0 to 1 are scaled to 255");
    }
    if (schema_.image && own.shown().channels > shape_.channels && !options_.expected) {
      collector_.note(Note::Type::detail, "colour is converted to grey; ", Hint{"colour"},
                      " keeps it");
    }
    if (schema_.image && own.shown().channels < shape_.channels && options_.expected) {
      collector_.note(Note::Type::warning, "the model learned from colour, and some of these "
                                           "pictures are grey; if all will be, train on grey ones");
    }
    if (own.orientation != 1 && !schema_.upright && !std::exchange(warned_, true)) {
      collector_.note(Note::Type::warning, "the orientation tag of ", name,
                      " is ignored, as it was when release 0.1 trained this model; train it again "
                      "to have pictures turned upright");
    }
  }

  Collector& collector_;
  const ReadOptions& options_;
  Schema& schema_;
  const SampleFiles& files_;
  std::vector<ImageShape> seen_;
  std::optional<AskedRegion> asked_;
  ImageShape shape_;
  PictureRows rows_;
  bool warned_ = false;
};

} // namespace

void collect_pictures(Collector& collector, const SampleFiles& files) {
  PictureReader(collector, files).run();
}

} // namespace vicinal
