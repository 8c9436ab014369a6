// The library's ways to read.
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "io/ingest/onto_axis.hpp"
#include "io/ingest/readers.hpp"

#include <iostream>

namespace vicinal {
namespace {

/// A download must not happen unseen.
Dataset read_announced(Context context, const std::function<Reading()>& read) {
  if (!context.notice) {
    context.notice = [](std::string_view text) { std::clog << "vicinal: " << text << '\n'; };
  }
  const RunScope scope(context);
  return read().data;
}

Picture packed(const Frame& frame) {
  const auto [height, width, channels] = frame.shape;
  check_pixel_limit(height, width);
  const Index line = width * channels;
  const Index stride = frame.stride == 0 ? line : frame.stride;
  if (frame.pixels == nullptr || channels < 1 || channels > 4 || stride < line) {
    fail("a frame needs pixels, 1 to 4 channels, and a stride of at least its line");
  }
  const auto pixels = std::make_shared<Mask>(height * width, channels);
  for (Index y = 0; y < height; ++y) {
    std::copy_n(frame.pixels + y * stride, line, pixels->data() + y * line);
  }
  if (frame.bgr && channels >= 3) {
    pixels->col(0).swap(pixels->col(2));
  }
  return {frame.shape, Picture::Depth::byte, {pixels, pixels->data()}};
}

} // namespace

Dataset read_dataset(const fs::path& path, const ReadOptions& options) {
  return read_announced({}, [&] { return read_all({path}, options); });
}

Matrix read_for(const Model& model, const fs::path& path, ReadOptions options,
                const Context& context) {
  options.expected = expected_by(model);
  return read_announced(context, [&] { return read_all({path}, options); }).samples;
}

Reading read_rows(MatrixView rows, const Axis& axis, const std::string& heading,
                  const ReadOptions& options) {
  return collect(options, [&](Collector& collector) {
    const Schema& schema = collector.data.schema = options.expected.value().schema;
    const bool has_axis = !schema.axis.empty();
    const Axis& own = !axis.empty()                                ? axis
                      : rows.cols == std::ssize(schema.whole_axis) ? schema.whole_axis
                                                                   : schema.axis;
    collector.expect(rows.rows, has_axis && rows.cols == std::ssize(own) ? std::ssize(schema.axis)
                                                                         : rows.cols);
    std::optional<OntoAxis> onto;
    if (has_axis) {
      onto.emplace(collector, own, units_of(heading, "", options));
    }
    for (Index i = 0; i < rows.rows; ++i) {
      const std::vector<double> row(rows.row(i).begin(), rows.row(i).end());
      onto ? onto->add(row, {}, {}) : collector.add(row, {});
    }
  });
}

Matrix read_for(const Model& model, MatrixView rows, ReadOptions options, const Context& context) {
  options.expected = expected_by(model);
  return read_announced(context, [&] { return read_rows(rows, {}, "", options); }).samples;
}

Matrix read_for(const Model& model, const Frame& frame, const Context& context) {
  const ReadOptions options{.resize = model.schema().image, .expected = expected_by(model)};
  const SampleFiles files{{.path = "the frame", .picture = [&] { return packed(frame); }}};
  const auto fill = [&](Collector& collector) { collect_pictures(collector, files); };
  return read_announced(context, [&] { return collect(options, fill); }).samples;
}

} // namespace vicinal
