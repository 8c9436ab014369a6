// Turns the selected arrays into rows.
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "io/ingest/readers.hpp"
#include "io/ingest/roles.hpp"
#include "io/ingest/spectra.hpp"
#include "io/ingest/variables.hpp"
#include "vicinal/limits.hpp"

#include <algorithm>
#include <charconv>
#include <mutex>
#include <numeric>

namespace vicinal {
namespace {

/// Whether samples lie along the first axis, and not the last.
bool samples_come_first(const Array& array, const std::optional<Labels>& labels,
                        const ReadOptions& options) {
  const Index first = array.shape.front();
  const Index last = array.shape.back();
  const bool is_matrix = array.shape.size() == 2;
  const bool by_custom = is_matrix || !array.from_matlab;
  if (!options.layout.empty()) {
    return options.layout == "rows";
  }
  if (labels && first == last && is_matrix && first > 1) {
    fail(array.description(), " is square, so samples could be rows or columns; say which with ",
         Hint{"layout", "rows"}, " or ", Hint{"layout", "columns"});
  }
  const auto fits = [&](Index samples) {
    return labels ? samples == std::ssize(*labels)
                  : options.expected && samples * options.expected->features == array.size();
  };
  return fits(first) == fits(last) ? by_custom : fits(first);
}

/// Where one sample's values lie in storage, in the order of a row.
struct SampleLayout {
  Index count;
  Index stride;
  std::vector<Index> offsets;
  std::optional<ImageShape> image = {};
};

SampleLayout lay_out(const Array& array, bool first_axis) {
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

/// The option labels=5 makes a column of the matrix the label.
std::optional<Index> label_column(const ReadOptions& options, const Array& array, Index columns) {
  if (options.labels.empty() || !std::ranges::all_of(options.labels, isdigit)) {
    return std::nullopt;
  }
  Index number = 0;
  std::from_chars(options.labels.data(), options.labels.data() + options.labels.size(), number);
  if (number < 1 || number > columns || array.shape.size() != 2) {
    fail(Hint{"labels", options.labels}, " is not a column of ", array.description());
  }
  return number - 1;
}

/// The shape that an array's pictures are brought to: the model's, the one asked for, or their own.
ImageShape target_shape(const ImageShape& own, Collector& collector) {
  const ReadOptions& options = collector.options;
  Schema& schema = collector.data.schema;
  collector.plan.heed({"resize"});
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
      return Picture{*layout.image, Picture::Depth::real, {pixels, pixels->data()}};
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

/// The places of the features, if a variable is named as an axis and is one.
const Array* axis_among(const Arrays& arrays, const Array& samples) {
  const auto found = std::ranges::find_if(arrays, [&](const Array& array) {
    const bool named = array.name == "axis" || (array.name.size() > 1 && names_axis(array.name));
    return named && array.read && array.rank() == 1 && samples.shape.size() >= 2 &&
           std::ranges::count(samples.shape, array.size()) > 0 && is_axis(array.values());
  });
  return found != arrays.end() ? &*found : nullptr;
}

void plan_variables(Plan& plan, const Arrays& arrays, const std::vector<Selection>& selections,
                    const Array* axis) {
  plan.heed({"layout"});
  for (const Array& array : arrays) {
    if (std::ranges::count(selections, &array, &Selection::samples) > 0) {
      plan.heed({"variable"});
      plan.assign(Role::sample, "variable", array.description());
    } else if (std::ranges::count(selections, &array, &Selection::labels) > 0) {
      plan.assign(Role::label, "variable", array.description());
    } else if (&array == axis) {
      plan.assign(Role::axis, "variable", array.description());
    } else if (selections.size() == 1 && array.read && array.rank() <= 1 &&
               names_indices(array.name)) {
      plan.assign(Role::split, "variable", array.description());
    } else {
      plan.skip("variable", array.description(), Message("beside the samples"), false);
    }
  }
}

void note_selection(Collector& collector, const Selection& selection, const Array& array,
                    bool first_axis, bool has_label_column) {
  collector.note(Note::Type::detail, "samples: ", array.description(),
                 first_axis ? ", along the first axis" : ", along the last axis");
  if (selection.labels != nullptr) {
    collector.note(Note::Type::detail, "labels: ", selection.labels->description());
  } else if (has_label_column) {
    collector.note(Note::Type::detail, "labels: column ", collector.options.labels);
  } else {
    collector.note(Note::Type::no_labels,
                   "no labels found: name a variable, column number or file with ", Hint{"labels"});
  }
}

/// Nothing unless the axis suits samples of so many features, and any model has one too.
std::optional<OntoAxis> onto_axis(Collector& collector, const Array* axis, Index features) {
  const auto& model = collector.options.expected;
  if (axis == nullptr || axis->size() != features || (model && model->schema.axis.empty())) {
    return std::nullopt;
  }
  Schema& schema = collector.data.schema;
  const Units units = units_of(axis->name, "", collector.options);
  if (model) {
    schema = model->schema;
  } else if (schema.axis.empty()) {
    schema.axis = axis->values();
    schema.units.axis = units.axis;
  }
  return OntoAxis(collector, axis->values(), units);
}

std::optional<Labels> selected_labels(const Selection& selection) {
  auto labels = selection.labels != nullptr ? as_labels(*selection.labels) : std::nullopt;
  if (selection.labels != nullptr && !labels) {
    fail(selection.labels->description(), " is neither a list of labels nor a one-hot matrix");
  }
  return labels;
}

/// Pictures for an encoder, and series for a model of them. Returns whether they were either.
bool collect_one_by_one(Collector& collector, const Array& array, const SampleLayout& layout,
                        const std::optional<Labels>& labels) {
  if (layout.image && layout.image->channels <= 4 && encodes(collector.options)) {
    collect_pictures(collector, pictures_in(array, layout, labels));
    return true;
  }
  if (const auto& model = collector.options.expected;
      layout.image && layout.image->channels == 1 && model && model->schema.channels > 0) {
    collect_series(collector, series_in(array, layout, labels));
    return true;
  }
  return false;
}

/// If the array is of height × width × the model's points, makes a matrix of it, and gives each
/// row's place.
std::function<Place(Index)> unfold_cube(Array& array, const Array* axis,
                                        const ReadOptions& options) {
  const auto& model = options.expected;
  if (!model || model->schema.image || model->schema.encoder || model->schema.channels > 1 ||
      array.shape.size() != 3 || array.shape[1] == 1 ||
      !(suits_model(options, array.shape[2]) ||
        (axis != nullptr && axis->size() == array.shape[2]))) {
    return {};
  }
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

/// Returns the number of samples.
Index collect_selection(Collector& collector, const Selection& selection, const Array* axis) {
  Array array = *selection.samples;
  if (!array.read || array.size() == 0) {
    fail(array.description(), " holds no numbers; name another variable with ", Hint{"variable"});
  }
  array.shape.resize(std::max<std::size_t>(array.shape.size(), 2), 1);
  const auto place_of = unfold_cube(array, axis, collector.options);
  const auto labels = place_of ? std::nullopt : selected_labels(selection);
  const bool first_axis = place_of || samples_come_first(array, labels, collector.options);
  const SampleLayout layout = lay_out(array, first_axis);
  if (labels && std::ssize(*labels) != layout.count) {
    fail(array.description(), " does not have a sample for each of the ", labels->size(),
         " labels in ", selection.labels->name);
  }
  const Index features = std::ssize(layout.offsets);
  const auto column = label_column(collector.options, array, features);
  if (collect_one_by_one(collector, array, layout, labels)) {
    return layout.count;
  }
  const auto image = picture_shape(collector, array, layout);
  const Index width = image ? image->size() : features - (column ? 1 : 0);
  const auto onto = onto_axis(collector, axis, width);
  collector.expect(layout.count, onto ? std::ssize(collector.data.schema.axis) : width);
  note_selection(collector, selection, array, first_axis, column.has_value());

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
    std::optional<std::string> label = labels ? std::optional((*labels)[i]) : std::nullopt;
    if (column) {
      label = std::abs(row[*column]) < 0x1p53
                  ? number_label(row[*column])
                  : array.label(layout.offsets[*column] + i * layout.stride);
      row.erase(row.begin() + *column);
    }
    if (image != layout.image) {
      const Row values = RowD::Map(row.data(), features).cast<float>();
      const Row conformed = conform(Picture::of(values.data(), *layout.image), *image);
      row.assign(conformed.begin(), conformed.end());
    }
    const Origin origin{{}, place_of ? std::optional(place_of(i)) : std::nullopt, layout.image};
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
        collector.add(array.values(), file.label, {file.path});
      });
    });
  }
}

void collect_arrays(Collector& collector, const Arrays& arrays, const Arrays& second_file) {
  const auto selections = select_arrays(arrays, second_file, collector.options);
  const Array* axis = axis_among(arrays, *selections.front().samples);
  plan_variables(collector.plan, arrays, selections, axis);
  const Index count = collect_selection(collector, selections.front(), axis);
  if (selections.size() == 2) {
    collector.start_test_part();
    collect_selection(collector, selections.back(), axis);
  } else {
    collector.data.split = find_split(arrays, count);
  }
}

} // namespace vicinal
