// Brings spectra to one axis, and makes samples of them.
#include "io/ingest/spectra.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "io/formats/names.hpp"
#include "io/ingest/range.hpp"
#include "numeric/curves.hpp"
#include "numeric/units.hpp"

#include <ranges>

namespace vicinal {
namespace {

/// The points of a spectrum of middling fineness, in the range that most of them cover.
Axis common_axis(std::vector<const Axis*> axes) {
  const auto ranked = [&](std::size_t rank, const auto& key) {
    std::ranges::stable_sort(axes, {}, [&](const Axis* axis) { return key(*axis); });
    return *axes[rank];
  };
  const auto low_of = [](const Axis& axis) { return std::min(axis.front(), axis.back()); };
  const auto high_of = [](const Axis& axis) { return std::max(axis.front(), axis.back()); };
  const std::size_t spare = (axes.size() - 1) / 2;
  const double low = low_of(ranked(axes.size() - 1 - spare, low_of));
  const double high = high_of(ranked(spare, high_of));
  Axis common = ranked(axes.size() / 2, [&](const Axis& axis) {
    return std::ranges::count_if(axis, [&](double place) { return place >= low && place <= high; });
  });
  const double slack = std::abs(common[1] - common[0]) / 2;
  Axis inside = common;
  std::erase_if(inside, [&](double place) { return place < low - slack || place > high + slack; });
  return inside.size() >= std::min<std::size_t>(common.size(), 12)
             ? inside
             : common; // the overlap is checked later
}

/// A background or an interferogram, among spectra of samples.
bool is_by_product(const Units& own, const Units& others) {
  return !is_ratio(own.values) && own.values != others.values;
}

/// Every spectrum has a say in the axis, and the first that names a unit in that.
void settle_schema(Schema& schema, const std::vector<std::vector<Spectra>>& files,
                   const ReadOptions& options) {
  std::vector<Axis> axes;
  for (const Spectra& spectra : std::views::join(files)) {
    const Units own = units_of(spectra.axis_heading, spectra.value_heading, options);
    Units& units = schema.units;
    units.axis = units.axis.empty() ? own.axis : units.axis;
    units.values = units.values.empty() ||
                           (!is_ratio(units.values) && is_ratio(own.values) && !own.values.empty())
                       ? own.values
                       : units.values;
  }
  for (const Spectra& spectra : std::views::join(files)) {
    const Units own = units_of(spectra.axis_heading, spectra.value_heading, options);
    if (is_by_product(own, schema.units)) {
      continue;
    }
    axes.push_back(axis_for(schema, spectra.axis, own.axis));
  }
  std::vector<const Axis*> pointers;
  std::ranges::transform(axes, std::back_inserter(pointers),
                         [](const Axis& axis) { return &axis; });
  schema.axis = common_axis(pointers);
  schema.variable = options.variable;
}

Index count_of(const std::vector<Spectra>& all) {
  Index count = 0;
  for (const Spectra& spectra : all) {
    count += spectra.count;
  }
  return count;
}

/// Several in one file are told apart by their numbers.
void add_spectra(Collector& collector, const SampleFile& file, const std::vector<Spectra>& all) {
  const Index count = count_of(all);
  collector.expect(count, std::ssize(collector.data.schema.axis));
  for (Index number = 0; const Spectra& spectra : all) {
    if (!spectra.choice.empty()) {
      collector.note(Note::Type::decision, "the spectrum is ", spectra.choice, "; ",
                     Hint{"variable"}, " picks other values");
    }
    for (const auto& [kind, name] : spectra.skipped) {
      collector.account.skip(kind, name, "beside the spectrum",
                             kind != "column" && kind != "block");
    }
    const Units units = collector.units_of(spectra.axis_heading, spectra.value_heading);
    const Schema& schema = collector.data.schema;
    if (collector.model() == nullptr && is_by_product(units, schema.units)) {
      collector.account.skip("file", file.path.string(), "with a background or an interferogram");
      continue;
    }
    // Without places, only the number of points can show that they are the model's.
    const bool takes_axis = !spectra.has_places && spectra.axis != schema.axis;
    const Axis& whole = schema.whole_axis.empty() ? schema.axis : schema.whole_axis;
    if (takes_axis && spectra.axis.size() != whole.size()) {
      fail("its header lists no wavelengths, and it has ", spectra.axis.size(),
           " bands where the other spectra have ", whole.size(), " points; add the wavelengths");
    }
    const OntoAxis onto(collector, takes_axis ? whole : spectra.axis, units);
    for (Index k = 0; k < spectra.count; ++k) {
      const std::string name =
          file.path.string() + (count > 1 ? "#" + std::to_string(++number) : "");
      const bool is_reference =
          !file.label && !spectra.names.empty() && collector.model() == nullptr;
      std::vector<double> values = spectra.values(k);
      if (!bridge_gaps(values, collector)) {
        collector.account.skip("block", name, "without values");
        continue;
      }
      if (count > 1) {
        collector.account.assign(Role::sample, "block", name);
      }
      onto.add(
          values, is_reference ? spectra.names[k] : file.label,
          {name, spectra.place ? std::optional(spectra.place(k)) : std::nullopt, {}, file.group});
    }
  }
}

} // namespace

bool bridge_gaps(std::span<double> values, Collector& collector) {
  auto own = RowD::Map(values.data(), std::ssize(values));
  if (own.array().isNaN().all()) {
    return false;
  }
  if (own.hasNaN() && !collector.keeps_gaps()) {
    collector.note(Note::Type::decision, "points without a value are filled from their neighbours");
    own = interpolated(own.cast<float>()).cast<double>();
  }
  return true;
}

std::vector<Spectra> spectra_in(const fs::path& path, const ReadOptions& options) {
  const std::string kept = options.expected ? options.expected->schema.variable : "";
  const bool has_choice =
      !kept.empty() && (has_spectrum_format(path) || columns_of_numbers(path) > 2);
  return read_spectra(path, options.variable.empty() && has_choice ? kept : options.variable,
                      decimal_mark(options));
}

Trace trace_in(const fs::path& path, Index number, const ReadOptions& options) {
  for (const Spectra& spectra : spectra_in(path, options)) {
    if (number < spectra.count) {
      return spectra.trace(number);
    }
    number -= spectra.count;
  }
  cut_short();
}

void collect_spectra(Collector& collector, const SampleFiles& files) {
  const auto& model = collector.options.expected;
  if (model && !model->schema.axis.empty()) {
    collector.data.schema = model->schema;
  }
  collector.heeded.insert({"variable", "decimal"});
  const Axis& axis = collector.data.schema.axis;
  // Until the axis is known, every file has a say in it.
  const Index batch = axis.empty() ? std::ssize(files) : 256;
  for (Index first = 0; first < std::ssize(files); first += batch) {
    report_progress("reading spectra", first, std::ssize(files));
    std::vector<std::vector<Spectra>> read(std::min(batch, std::ssize(files) - first));
    parallel_for(std::ssize(read), [&](Index k) {
      const SampleFile& file = files[first + k];
      const auto work = [&] {
        naming(files.size() > 1 ? file.path : "",
               [&] { read[k] = spectra_in(file.path, collector.options); });
      };
      files.size() > 1 && !axis.empty() ? collector.for_file(file.path, work) : work();
    });
    if (axis.empty()) {
      settle_schema(collector.data.schema, read, collector.options);
    }
    collector.expect(std::ssize(read), std::ssize(axis));
    for (Index k = 0; k < std::ssize(read); ++k) {
      const SampleFile& file = files[first + k];
      const auto work = [&] {
        naming(files.size() > 1 ? file.path : "", [&] { add_spectra(collector, file, read[k]); });
      };
      files.size() > 1 ? collector.for_file(file.path, work) : work();
    }
  }
}

std::pair<Trace, Trace> repaired_trace(Trace given, const ReadOptions& options, const Row& repair,
                                       const Row& errors) {
  const Schema& schema = options.expected.value().schema;
  Units units = units_of(given.axis_heading, given.value_heading, options);
  auto own = RowD::Map(given.values.data(), std::ssize(given.values));
  Row converted = own.cast<float>();
  if (!units.background && !units.values.empty()) {
    units.background = background_for(converted, units.values, options);
  }
  if (!convert_values(converted, units, schema.units, options).empty()) {
    own = converted.cast<double>();
  }
  const Axis axis = axis_for(schema, given.axis, units.axis);
  const Resampler back(schema.axis, axis);
  const auto values = back(std::vector<double>(repair.begin(), repair.end()));
  const Row sizes = errors.cwiseAbs();
  const auto changes = back(std::vector<double>(sizes.begin(), sizes.end()));
  std::pair both(given, given);
  for (const Index j : points_in_range(axis, schema.range)) {
    both.first.values[j] = changes[j] > 0 ? values[j] : given.values[j];
  }
  std::ranges::transform(given.values, both.first.values, both.second.values.begin(), std::minus());
  return both;
}

} // namespace vicinal
