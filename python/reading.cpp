// Files, pictures and the report.
#include "base/atomic_write.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "io/formats/recording.hpp"
#include "io/ingest/read.hpp"
#include "io/ingest/readers.hpp"
#include "shared.hpp"
#include "tools/pages/report.hpp"

#include <ostream>

namespace vicinal::python {
namespace {

using Pairs = std::vector<std::pair<double, double>>;

Reading run_reading(const Context& context, const std::function<Reading()>& read) {
  const nb::gil_scoped_release no_gil;
  const RunScope scope(context);
  return read();
}

Reading read_paths(const std::vector<fs::path>& paths, const ReadOptions& options,
                   const Context& context) {
  return run_reading(context, [&] { return read_all(paths, options); });
}

/// Each item is a path, or a function that gives a page as `picture_of` takes it, perhaps with the
/// bits of the whole numbers that it was made from.
Reading read_items(const nb::list& items, const ReadOptions& options, const Context& context) {
  SampleFiles files;
  for (const nb::handle item : items) {
    if (PyCallable_Check(item.ptr()) == 0) {
      files.push_back({nb::cast<fs::path>(item)});
    } else {
      files.push_back({.path = concat("picture ", files.size() + 1), .picture = [item] {
                         const nb::gil_scoped_acquire gil;
                         const nb::object page = item();
                         Picture picture = picture_of(page);
                         picture.bits = nb::len(page) > 2 ? nb::cast<int>(page[2]) : 0;
                         return picture;
                       }});
    }
  }
  return run_reading(context, [&] {
    return collect(options, [&](Collector& collector) { collect_files(collector, files); });
  });
}

Reading read_stack(const nb::ndarray<const float, nb::c_contig>& stack, int bits,
                   const ReadOptions& options, const Context& context) {
  Array array{"X", Indices(stack.shape_ptr(), stack.shape_ptr() + stack.ndim())};
  array.attach({'f', 4}, stack.data(), {});
  array.bits = bits;
  return run_reading(context, [&] { return read_array(array, options); });
}

Reading read_series(const std::vector<MatrixView>& arrays, const std::vector<double>& rates,
                    const ReadOptions& options, const Context& context) {
  std::vector<TimeSeries> all;
  for (const MatrixView array : arrays) {
    TimeSeries& series = all.emplace_back(
        TimeSeries{.place = concat("series ", all.size() + 1), .rate = rates.at(all.size())});
    for (Index c = 0; c < array.rows; ++c) {
      series.channels.emplace_back(array.row(c).begin(), array.row(c).end());
    }
  }
  return run_reading(context, [&] {
    return collect(options, [&](Collector& collector) { collect_series(collector, all); });
  });
}

Reading read_queries(MatrixView samples, const ReadOptions& options, const Context& context) {
  return run_reading(context, [&] { return read_rows(samples, options); });
}

using Doubles = nb::ndarray<const double, nb::ndim<2>, nb::device::cpu>;

/// A data frame comes as its numbers, and apart from them its columns of text.
Reading read_frame(const Doubles& numbers, const std::map<Index, Labels>& texts,
                   const Labels& names, const Labels& roles, const std::string& heading,
                   const ReadOptions& options, const Context& context) {
  const auto rows = static_cast<Index>(numbers.shape(0));
  const auto width = static_cast<Index>(numbers.shape(1));
  const auto open = [&]() -> Records {
    return [&, row = Record{std::vector<GridCell>(width)}]() mutable -> const Record* {
      if (row.line == rows) {
        return nullptr;
      }
      const auto view = numbers.view();
      for (Index j = 0; j < width; ++j) {
        row.cells[j].number = view(row.line, j);
      }
      for (const auto& [j, column] : texts) {
        row.cells[j].text = trimmed(column[row.line]);
      }
      ++row.line;
      return &row;
    };
  };
  const Grid grid{.open = open,
                  .is_tidy = true,
                  .width = width,
                  .rows = rows,
                  .names = names,
                  .roles = roles,
                  .axis_heading = heading};
  return run_reading(context, [&] { return read_grid(grid, options); });
}

/// What a table's reader would take off each column, judged on the first rows.
std::vector<double> offsets_of(const Doubles& numbers) {
  constexpr std::size_t most_rows = 200;
  std::vector<double> offsets;
  std::vector<double> column(std::min(numbers.shape(0), most_rows));
  for (std::size_t j = 0; j < numbers.shape(1); ++j) {
    std::ranges::generate(column, [&, i = 0]() mutable { return numbers(i++, j); });
    offsets.push_back(offset_for(column, static_cast<Index>(numbers.shape(1))));
  }
  return offsets;
}

void write_page(const fs::path& path, const std::function<std::string()>& make) {
  require_own(path, ".html", [&] { return is_report(ByteSource(path).read(1024)); });
  const std::string page = make();
  write_atomically(path, [&](std::ostream& out) { out << page; });
}

void write_report(const Model& model, MatrixView samples, const Labels& labels, const Labels& names,
                  const Pairs& places, const Sizes& sizes, const fs::path& path,
                  const Context& context) {
  Dataset data{exported(mapped(samples)), labels, names, model.schema(), {}, {}};
  data.sizes = shapes_of(sizes);
  for (const auto& [x, y] : places) {
    data.places.push_back({x, y});
  }
  write_page(path, [&] { return html_report(model, data, path.stem().string(), context); });
}

void write_validation(const Model& model, const fs::path& path, const Context& context) {
  write_page(path, [&] { return html_validation(model, nullptr, path.stem().string(), context); });
}

} // namespace

void bind_reading(nb::module_& module) {
  nb::class_<ReadOptions>(module, "ReadOptions")
      .def(nb::init<>())
      .def_rw("variable", &ReadOptions::variable)
      .def_rw("labels", &ReadOptions::labels)
      .def_rw("target", &ReadOptions::target)
      .def_rw("join", &ReadOptions::join)
      .def_rw("decimal", &ReadOptions::decimal)
      .def_rw("plan", &ReadOptions::plan)
      .def_rw("groups", &ReadOptions::groups)
      .def_rw("layout", &ReadOptions::layout)
      .def_rw("drop", &ReadOptions::drop)
      .def_rw("skip_incomplete", &ReadOptions::skip_incomplete)
      .def_rw("unlabelled", &ReadOptions::unlabelled)
      .def_rw("units", &ReadOptions::units)
      .def_rw("range", &ReadOptions::range)
      .def_rw("region", &ReadOptions::region)
      .def_rw("mask", &ReadOptions::mask)
      .def("mask_by", [](ReadOptions& options,
                         MatrixView values) { options.mask_values = exported(mapped(values)); })
      .def_rw("window", &ReadOptions::window)
      .def_rw("hop", &ReadOptions::hop)
      .def_rw("header", &ReadOptions::header)
      .def_rw("missing", &ReadOptions::missing)
      .def_rw("colour", &ReadOptions::colour)
      .def_rw("exclude", &ReadOptions::exclude)
      .def_rw("label_pattern", &ReadOptions::label_pattern)
      .def_rw("label_depth", &ReadOptions::label_depth)
      .def_rw("photographs", &ReadOptions::photographs)
      .def_rw("encoder", &ReadOptions::encoder)
      .def_rw("encoder_mean", &ReadOptions::encoder_mean)
      .def_rw("encoder_std", &ReadOptions::encoder_std)
      .def("encode_at", [](ReadOptions& options, Index width,
                           Index height) { options.encoder_size = ImageShape{height, width}; })
      .def("resize_to", [](ReadOptions& options, Index width,
                           Index height) { options.resize = ImageShape{height, width}; })
      .def("give_labels",
           [](ReadOptions& options, const Labels& labels) { options.given_labels = labels; })
      .def("expect", [](ReadOptions& options, const Model& model, bool adds_categories) {
        options.expected = expected_by(model);
        options.expected->adds_categories = adds_categories;
      });
  nb::class_<Reading>(module, "Reading")
      .def("take_samples", [](Reading& reading) { return std::move(reading.data.samples); })
      .def_prop_ro("labels", [](const Reading& reading) { return reading.data.labels; })
      .def_prop_ro("quantities", [](const Reading& reading) { return reading.data.quantities; })
      .def("plan", [](const Reading& reading,
                      const ReadOptions& options) { return plan_json(reading.plan, options); })
      .def_prop_ro("groups", [](const Reading& reading) { return reading.data.groups; })
      .def_prop_ro("names",
                   [](const Reading& reading) {
                     return std::vector<fs::path>(reading.data.names.begin(),
                                                  reading.data.names.end());
                   })
      .def_prop_ro("places",
                   [](const Reading& reading) {
                     Pairs places;
                     for (const auto& [x, y] : reading.data.places) {
                       places.emplace_back(x, y);
                     }
                     return places;
                   })
      .def_prop_ro("sizes",
                   [](const Reading& reading) {
                     Sizes sizes;
                     for (const ImageShape& size : reading.data.sizes) {
                       sizes.emplace_back(size.height, size.width);
                     }
                     return sizes;
                   })
      .def_prop_ro("starts", [](const Reading& reading) { return reading.data.starts; })
      .def_prop_ro("has_private_names",
                   [](const Reading& reading) { return reading.data.has_private_names; })
      .def_prop_ro("schema", [](const Reading& reading) { return reading.data.schema; })
      .def_prop_ro("split",
                   [](const Reading& reading) {
                     const auto& split = reading.data.split;
                     return split ? std::optional(std::pair(split->train, split->test))
                                  : std::nullopt;
                   })
      .def("notes", [](const Reading& reading, bool decisions_too) {
        return texts_of(reading.notes, decisions_too);
      });
  module.def("read_paths", read_paths);
  module.def("read_items", read_items);
  module.def("read_stack", read_stack);
  module.def("read_series", read_series);
  module.def("rate_of", rate_of);
  module.def("read_queries", read_queries);
  module.def("read_frame", read_frame);
  module.def("offsets_of", offsets_of);
  module.def("write_report", write_report, unlocked);
  module.def("write_validation", write_validation, unlocked);
}

} // namespace vicinal::python
