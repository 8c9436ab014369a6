// Turns the selected arrays into rows.
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "io/ingest/readers.hpp"
#include "io/ingest/region.hpp"
#include "io/ingest/spectra.hpp"
#include "io/ingest/white.hpp"
#include "vicinal/limits.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

namespace vicinal {
namespace {

/// Where one sample's values lie in storage, in the order of a row.
struct SampleLayout {
  Index count;
  Index stride;
  std::vector<Index> offsets;
  std::optional<ImageShape> image = {};
};

/// Unless they are known `pictures`, long samples with a few columns are series with time first.
SampleLayout lay_out(const Array& array, bool first_axis, bool pictures) {
  std::vector<std::pair<Index, Index>> axes(array.shape.size()); // length and stride
  for (Index k = 0, stride = 1; k < std::ssize(axes); ++k) {
    const Index axis = array.column_major ? k : std::ssize(axes) - 1 - k;
    axes[axis] = {array.shape[axis], stride};
    stride *= array.shape[axis];
  }
  const auto sample_axis = first_axis ? axes.begin() : axes.end() - 1;
  SampleLayout layout{sample_axis->first, sample_axis->second, {0}};
  axes.erase(sample_axis);

  if (axes.size() == 3 && axes[0].first <= 4 &&
      axes[2].first > 4) { // channels come first in PyTorch
    std::ranges::rotate(axes, axes.begin() + 1);
  }
  constexpr Index most_channels = 16;
  if (axes.size() == 2 && !pictures && axes[1].first <= most_channels &&
      axes[0].first >= std::max(axes[1].first * (axes[1].first < 8 ? 2 : 8), most_channels)) {
    std::swap(axes[0], axes[1]);
  }
  if (axes.size() == 2 || axes.size() == 3) {
    layout.image = ImageShape{axes[0].first, axes[1].first, axes.size() == 3 ? axes[2].first : 1};
  }
  if (const Index limit = layout.image ? limits::pixels : limits::features + 1;
      array.size() / layout.count > limit) {
    fail("a sample of ", array.description(), " is past the limit of ", limits::features,
         " features");
  }
  for (const auto& [length, stride] : axes) {
    std::vector<Index> offsets;
    for (const Index offset : layout.offsets) {
      for (Index i = 0; i < length; ++i) {
        offsets.push_back(offset + i * stride);
      }
    }
    layout.offsets = std::move(offsets);
  }
  return layout;
}

/// The shape that an array's pictures are brought to: the model's, the one asked for, or their own.
ImageShape target_shape(const ImageShape& own, Collector& collector) {
  const ReadOptions& options = collector.options;
  Schema& schema = collector.data.schema;
  collector.heeded.insert({"resize"});
  if (options.expected && options.expected->schema.image) {
    schema = options.expected->schema;
    const ImageShape& shape = *schema.image;
    const bool turned =
        own.height != own.width && own.height * shape.height == own.width * shape.width;
    if ((own.height != shape.height || own.width != shape.width) && !options.resize &&
        (turned || !schema.resized)) {
      fail("the pictures are ", own.width, "x", own.height, ", but the model's are ", shape.width,
           "x", shape.height, "; ", turned ? "swap the array's height and width" : "crop them",
           ", or stretch them with ", Hint{"resize", concat(shape.width, "x", shape.height)});
    }
    return shape;
  }
  schema.resized = options.resize.has_value();
  schema.image = options.resize ? ImageShape{options.resize->height, options.resize->width,
                                             own.channels < 3 ? 1 : 3}
                                : own;
  if (options.shape && options.shape->size() != schema.image->size() && own.channels <= 4) {
    schema.resized = true;
    schema.image = options.shape;
  }
  return *schema.image;
}

/// The stack's pictures, as if each were a file.
SampleFiles pictures_in(const Array& array, const SampleLayout& layout,
                        const std::optional<Labels>& labels) {
  const auto turn = std::make_shared<std::mutex>();
  const bool streamed = layout.stride == std::ssize(layout.offsets);
  const auto all =
      std::make_shared<std::vector<double>>(streamed ? std::vector<double>() : array.values());
  SampleFiles files;
  for (Index i = 0; i < layout.count; ++i) {
    const auto picture = [=, &array, &layout] {
      std::vector<double> own(streamed ? layout.offsets.size() : 0);
      if (const std::scoped_lock lock(*turn); streamed) {
        array.read(i * layout.stride, own);
      }
      const auto pixels = std::make_shared<Row>(layout.offsets.size());
      std::ranges::transform(layout.offsets, pixels->data(), [&](Index offset) {
        return static_cast<float>(streamed ? own[offset] : (*all)[offset + i * layout.stride]);
      });
      return Picture{.shape = *layout.image,
                     .depth = Picture::Depth::real,
                     .pixels = {pixels, pixels->data()},
                     .bits = array.bits};
    };
    files.push_back(
        {std::to_string(i + 1), labels ? std::optional((*labels)[i]) : std::nullopt, picture});
  }
  return files;
}

/// The stack's samples, with a channel for each line.
std::vector<TimeSeries> series_in(const Array& array, const SampleLayout& layout,
                                  const std::optional<Labels>& labels) {
  const std::vector<double> values = array.values();
  std::vector<TimeSeries> all(layout.count);
  for (Index i = 0; i < layout.count; ++i) {
    all[i] = {std::vector<std::vector<double>>(layout.image->height),
              labels ? std::optional((*labels)[i]) : std::nullopt};
    for (Index k = 0; const Index offset : layout.offsets) {
      all[i].channels[k++ / layout.image->width].push_back(values[offset + i * layout.stride]);
    }
  }
  return all;
}

/// Nothing unless the axis suits samples of so many features, and any model has one too.
std::optional<OntoAxis> onto_axis(Collector& collector, const Array* axis, Index features) {
  const auto& model = collector.options.expected;
  if (axis == nullptr || !axis->read || axis->size() != features ||
      (model && model->schema.axis.empty())) {
    return std::nullopt;
  }
  Schema& schema = collector.data.schema;
  const Units units = collector.units_of(axis->name, "");
  if (model) {
    schema = model->schema;
  } else if (schema.axis.empty()) {
    schema.axis = axis->values();
    schema.units.axis = units.axis;
  }
  return OntoAxis(collector, axis->values(), units);
}

/// Pictures for an encoder or with a region, and series for a model of them. Returns whether they
/// were any of these.
bool collect_one_by_one(Collector& collector, const Array& array, const SampleLayout& layout,
                        const std::optional<Labels>& labels) {
  const ReadOptions& options = collector.options;
  const bool has_region =
      options.expected ? options.expected->schema.region.has_value() : asks_for_region(options);
  if (layout.image && layout.image->channels <= 4 && (encodes(options) || has_region)) {
    collect_pictures(collector, pictures_in(array, layout, labels));
    return true;
  }
  const auto is_padded = [&] {
    constexpr Index most_channels = 16;
    return layout.image->height <= most_channels && !options.missing && !options.expected &&
           std::ranges::any_of(array.values(), [](double value) { return std::isnan(value); });
  };
  if (layout.image ? layout.image->channels == 1 &&
                         (window_of(options) > 0 || is_padded() ||
                          (options.expected && options.expected->schema.channels > 0))
                   : window_of(options) > 0 && std::ssize(layout.offsets) > window_of(options)) {
    SampleLayout lines = layout;
    lines.image = layout.image.value_or(ImageShape{1, std::ssize(layout.offsets)});
    collect_series(collector, series_in(array, lines, labels));
    return true;
  }
  return false;
}

/// Makes a matrix of an array of height × width × points, and gives each row's place.
std::function<Place(Index)> unfold_cube(Array& array) {
  const Index fast = array.shape[array.column_major ? 0 : 1];
  array.shape = {array.shape[0] * array.shape[1], array.shape[2]};
  return [fast, by_column = array.column_major](Index i) {
    const Index slow = i / fast;
    const Place place{static_cast<double>(i % fast), static_cast<double>(slow)};
    return by_column ? Place{place.y, place.x} : place;
  };
}

/// What the samples are brought to, if they are pictures.
std::optional<ImageShape> picture_shape(Collector& collector, const Array& array,
                                        const SampleLayout& layout) {
  const auto image =
      layout.image ? std::optional(target_shape(*layout.image, collector)) : std::nullopt;
  if (image ? image != layout.image && layout.image->channels > 4
            : collector.options.resize && !collector.options.expected) {
    fail(array.description(),
         " is not a stack of grey or colour pictures, so it cannot be resized");
  }
  return image;
}

/// The variables that make one set of samples.
struct Selection {
  const VariablePlan& plan;
  const Array& samples;
  const Array* axis;
  std::vector<std::pair<const VariablePlan*, const Array*>> targets = {};
  Labels groups = {};

  /// The samples' own columns that hold their labels, from 0, the last first.
  [[nodiscard]] std::set<Index, std::greater<>> own_columns() const {
    std::set<Index, std::greater<>> columns;
    for (const auto& [target, labels] : targets) {
      if (labels == &samples) {
        columns.insert(target->column - 1);
      }
    }
    return columns;
  }
};

/// A map of a scene's classes has 0 where a pixel has none.
Labels labels_on_map(const Array& map, const std::function<Place(Index)>& place_of,
                     const Array& cube) {
  if (!map.read || map.shape != Indices{cube.shape[0], cube.shape[1]}) {
    fail(map.description(), " is no map of the pixels of ", cube.description());
  }
  Labels labels;
  for (Index i = 0; i < map.size(); ++i) {
    const Index x = std::lround(place_of(i).x);
    const Index y = std::lround(place_of(i).y);
    const std::string label =
        map.label(map.column_major ? x * map.shape[0] + y : y * map.shape[1] + x);
    labels.push_back(label == "0" ? "" : label);
  }
  return labels;
}

/// Only for a table of 64-bit numbers, some of which 32 bits cannot tell apart.
std::vector<Column> columns_with_offsets(const Array& array, const SampleLayout& layout,
                                         const std::set<Index, std::greater<>>& targets) {
  constexpr Index most_values = 1'000'000;
  const Index width = std::ssize(layout.offsets);
  const std::vector<double> values =
      array.size() <= most_values ? array.values() : std::vector<double>();
  std::vector<Column> columns;
  for (Index j = 0; j < width && !values.empty(); ++j) {
    std::vector<double> own(layout.count);
    std::ranges::generate(own, [&, i = Index{0}]() mutable {
      return values[layout.offsets[j] + layout.stride * i++];
    });
    columns.insert(columns.end(), targets.contains(j) ? 0 : 1, {.offset = offset_for(own, width)});
  }
  return std::ranges::count(columns, Column()) == std::ssize(columns) ? std::vector<Column>()
                                                                      : columns;
}

/// One for each of the `count` samples, if there are any.
std::optional<Labels> labels_of(const Selection& selection, const LabelSheet* sheet,
                                const std::function<Place(Index)>& place_of, Index count) {
  if (sheet != nullptr) {
    sheet->require_rows(count);
    return sheet->labels;
  }
  std::vector<Labels> all;
  Indices positions;
  for (const auto& [target, array] : selection.targets) {
    Labels& labels =
        all.emplace_back(place_of ? labels_on_map(*array, place_of, selection.samples)
                                  : labels_in(*array, target->column, count).value_or(Labels()));
    if (std::ssize(labels) != count) {
      fail(selection.samples.description(), " does not have a sample for each of the ",
           labels.size(), " labels in ", array->name);
    }
    const auto gap = static_cast<float>(target->gap_code);
    std::ranges::replace_if(
        labels,
        [&](const std::string& label) {
          return gap != 0 && static_cast<float>(GridCell{label}.value()) == gap;
        },
        "");
    positions.push_back(target->position);
  }
  for (Index i = 0; i < count && positions != Indices{0} && !all.empty(); ++i) {
    Labels values;
    std::ranges::transform(all, std::back_inserter(values),
                           [&](const Labels& own) { return own[i]; });
    all[0][i] = joined_label(values, positions);
  }
  return all.empty() ? std::nullopt : std::optional(all[0]);
}

/// Gives the last samples their recordings' `groups`. The windows of one recording share its group.
void group_windows(Dataset& data, const Labels& groups) {
  data.groups.resize(groups.empty() ? data.groups.size() : data.samples.rows);
  for (Index i = data.samples.rows, k = std::ssize(groups); i-- > 0 && k > 0;) {
    data.groups[i] = groups[k - 1];
    k -= data.starts.empty() || data.starts[i] == 0 ? 1 : 0;
  }
}

/// Returns the number of samples.
Index collect_selection(Collector& collector, const Selection& selection, const LabelSheet* sheet) {
  Array array = selection.samples;
  if (!array.read || array.size() == 0 ||
      (selection.plan.layout == "cube" && array.shape.size() != 3)) {
    fail(array.description(), " holds no numbers of that layout; name another variable with ",
         Hint{"variable"});
  }
  array.shape.resize(std::max<std::size_t>(array.shape.size(), 2), 1);
  const ReadOptions& options = collector.options;
  const auto place_of = selection.plan.layout == "cube" ? unfold_cube(array) : nullptr;
  const SampleLayout layout =
      lay_out(array, selection.plan.layout != "columns",
              options.shape || options.resize ||
                  (options.expected && options.expected->schema.channels == 0));
  const auto labels = labels_of(selection, sheet, place_of, layout.count);
  const Index features = std::ssize(layout.offsets);
  const auto own_columns = selection.own_columns();
  const Array* axis = selection.axis;
  if (const Index before = collector.count();
      collect_one_by_one(collector, array, layout, labels)) {
    group_windows(collector.data, selection.groups);
    return collector.count() - before;
  }
  const auto image = picture_shape(collector, array, layout);
  const Index width = image ? image->size() : features - std::ssize(own_columns);
  const auto onto = onto_axis(collector, axis, width);
  collector.expect(layout.count, onto ? std::ssize(collector.data.schema.axis) : width);
  std::vector<Column>& columns = collector.data.schema.columns;
  if (collector.model() != nullptr) {
    columns = collector.model()->columns;
  } else if (!image && collector.data.schema.axis.empty() && collector.count() == 0) {
    columns = columns_with_offsets(array, layout, own_columns);
  }
  const float gain = image ? array_gain(collector, array) : 1;

  // Samples that are stored one after another are streamed; interleaved ones are read at once.
  const bool streamed = layout.stride == features || layout.count == 1;
  std::vector<double> stored = streamed ? std::vector<double>(features) : array.values();
  std::vector<double> row;
  for (Index i = 0; i < layout.count; ++i) {
    if (streamed) {
      array.read(i * features, stored);
    }
    row.resize(features);
    std::ranges::transform(layout.offsets, row.begin(), [&](Index offset) {
      return stored[offset + (streamed ? 0 : i * layout.stride)];
    });
    const auto label = labels ? std::optional((*labels)[i]) : std::nullopt;
    for (const Index j : own_columns) {
      row.erase(row.begin() + j);
    }
    for (std::size_t j = 0; j < std::min(columns.size(), row.size()); ++j) {
      row[j] -= columns[j].offset;
    }
    RowD::Map(row.data(), std::ssize(row)) *= gain;
    if (image != layout.image) {
      const Row values = RowD::Map(row.data(), features).cast<float>();
      const Row conformed = conform(Picture::of(values.data(), *layout.image), *image);
      row.assign(conformed.begin(), conformed.end());
    }
    const Origin origin{{},
                        place_of ? std::optional(place_of(i)) : std::nullopt,
                        layout.image,
                        i < std::ssize(selection.groups) ? selection.groups[i] : ""};
    onto ? onto->add(row, label, origin) : collector.add(row, label, origin);
  }
  return layout.count;
}

} // namespace

void collect_vectors(Collector& collector, const SampleFiles& files) {
  for (const SampleFile& file : files) {
    collector.for_file(file.path, [&] {
      naming(file.path, [&] {
        const Array array = read_npy(file.path);
        if (!array.read || array.rank() > 1) {
          fail(array.description(), " is no vector of numbers; stack such arrays in one file");
        }
        collector.expect(1, array.size());
        collector.add(array.values(), file.label,
                      {.name = file.path.string(), .group = file.group});
      });
    });
  }
}

void collect_arrays(Collector& collector, const Plan& plan, const Arrays& arrays,
                    const Arrays& second_file, const LabelSheet* sheet) {
  const auto with_role = [&](Role role, bool is_test) {
    const auto found = std::ranges::find_if(plan.variables, [&](const VariablePlan& one) {
      return one.role == role && one.is_test == is_test;
    });
    return found == plan.variables.end() ? nullptr : &*found;
  };
  const auto array_of = [&](const VariablePlan* one) {
    return one == nullptr ? nullptr
                          : &array_named(one->file.empty() ? arrays : second_file, one->name);
  };
  if (with_role(Role::sample, false) == nullptr) {
    fail("the plan gives no variable the role sample");
  }
  Index count = 0;
  for (const bool is_test : {false, true}) {
    if (const VariablePlan* samples = with_role(Role::sample, is_test)) {
      const Array* groups = array_of(with_role(Role::group, is_test));
      Selection selection{*samples,
                          *array_of(samples),
                          array_of(with_role(Role::axis, false)),
                          {},
                          groups != nullptr ? labels_in(*groups).value_or(Labels()) : Labels()};
      for (const VariablePlan& one : plan.variables) {
        if (one.role == Role::target && one.is_test == is_test) {
          selection.targets.emplace_back(&one, array_of(&one));
        }
      }
      is_test ? collector.start_test_part() : void();
      count = collect_selection(collector, selection, sheet);
    }
  }
  Arrays indices;
  for (const VariablePlan& one : plan.variables) {
    if (one.role == Role::split) {
      indices.push_back(*array_of(&one));
    }
  }
  collector.data.split = indices.empty() ? std::nullopt : find_split(indices, count);
}

} // namespace vicinal
