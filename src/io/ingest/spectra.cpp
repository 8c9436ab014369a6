// Brings spectra to one axis, and makes samples of them.
#include "io/ingest/spectra.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "io/ingest/range.hpp"
#include "numeric/curves.hpp"
#include "numeric/units.hpp"

#include <ranges>
#include <regex>
#include <set>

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

/// Every spectrum has a say in the axis, and the first that names a unit in that.
void settle_schema(Schema& schema, const std::vector<std::vector<Spectra>>& files,
                   const ReadOptions& options) {
  std::vector<Axis> axes;
  for (const Spectra& spectra : std::views::join(files)) {
    const Units own = units_of(spectra.axis_heading, spectra.value_heading, options);
    Units& units = schema.units;
    units.axis = units.axis.empty() ? own.axis : units.axis;
    if (units.values.empty() && !own.values.empty()) {
      const std::vector<double> first = spectra.values(0);
      units.values = own.values;
      units.background =
          background_of(RowD::Map(first.data(), std::ssize(first)).cast<float>(), own.values);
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

/// Draws straight lines through what the instrument did not measure. False if that is all.
bool bridge_gaps(std::vector<double>& values, Collector& collector) {
  auto own = RowD::Map(values.data(), std::ssize(values));
  if (own.array().isNaN().all()) {
    return false;
  }
  if (own.hasNaN() && !collector.options.missing) {
    collector.note(Note::Type::decision, "points without a value are filled from their neighbours");
    own = interpolated(own.cast<float>()).cast<double>();
  }
  return true;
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
      collector.plan.skip(kind, name, Message("beside the spectrum"),
                          kind != "column" && kind != "block");
    }
    const OntoAxis onto(collector, spectra.axis,
                        units_of(spectra.axis_heading, spectra.value_heading, collector.options));
    for (Index k = 0; k < spectra.count; ++k) {
      const std::string name =
          file.path.string() + (count > 1 ? "#" + std::to_string(++number) : "");
      std::vector<double> values = spectra.values(k);
      if (!bridge_gaps(values, collector)) {
        collector.plan.skip("block", name, Message("without values"));
        continue;
      }
      if (count > 1) {
        collector.plan.assign(Role::sample, "block", name);
      }
      onto.add(values, file.label,
               {name, spectra.place ? std::optional(spectra.place(k)) : std::nullopt});
    }
  }
}

/// Two columns of whole numbers may also be ids and their labels.
bool could_be_labelled_ids(const Trace& trace) {
  constexpr std::size_t few = 10;
  const auto is_whole = [](double value) { return value == std::floor(value); };
  const std::size_t distinct = std::set(trace.values.begin(), trace.values.end()).size();
  return 4 * distinct <= trace.values.size() && std::ranges::all_of(trace.values, is_whole) &&
         !names_axis(trace.axis_heading) &&
         (distinct <= few || std::ranges::all_of(trace.axis, is_whole));
}

} // namespace

bool may_be_spectrum(const fs::path& path) {
  const std::string start = ByteSource(path).read(4096);
  // Some instruments pad the names in their text with zeros.
  const bool is_binary = start.find('\0') != std::string::npos &&
                         std::ranges::any_of(start, [](char c) { return c > 0 && c < '\t'; });
  return has_spectrum_format(path) || (!is_binary && is_wide_map(path)) ||
         ((!is_binary || is_zip(start)) && columns_of_numbers(path) > 0);
}

bool is_lone_spectrum(const fs::path& path, const ReadOptions& options) {
  if (has_spectrum_format(path)) {
    return true;
  }
  const auto& model = options.expected;
  if (!options.layout.empty() || !options.drop.empty() || (model && model->features <= 8) ||
      !may_be_spectrum(path) || first_statement(path).starts_with('@')) {
    return false;
  }
  if (model && !model->schema.axis.empty() && columns_of_numbers(path) == 2) {
    return true; // so that its faults are named
  }
  if (!options.labels.empty() && options.labels != "none" && !fs::exists(options.labels)) {
    return false;
  }
  try {
    const Spectra first = spectra_in(path, options).front();
    return is_wide_map(path) || (std::ssize(first.axis) >= shortest_signal && is_axis(first.axis) &&
                                 !could_be_labelled_ids(first.trace(0)) &&
                                 (columns_of_numbers(path) == 2 || !first.choice.empty()));
  } catch (const Error&) {
    return is_wide_map(path);
  }
}

std::vector<Spectra> spectra_in(const fs::path& path, const ReadOptions& options) {
  const std::string kept = options.expected ? options.expected->schema.variable : "";
  const bool has_choice =
      !kept.empty() && (has_spectrum_format(path) || columns_of_numbers(path) > 2);
  return read_spectra(path, options.variable.empty() && has_choice ? kept : options.variable);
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
  collector.plan.heed({"variable"});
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

std::optional<double> place_in(const std::string& name) {
  static const std::regex place(
      R"((?:X|WL|wl|spc\.)?([-+]?[\d.,]+([eE][-+]?\d+)?) ?(nm|um|µm|cm-1|1/cm)?)");
  std::smatch match;
  return name.size() < 40 && std::regex_match(name, match, place) ? any_number(match.str(1))
                                                                  : std::nullopt;
}

Axis axis_in(const Labels& names) {
  Axis axis;
  for (const std::string& name : names) {
    const auto place = place_in(name);
    if (!place) {
      return {};
    }
    axis.push_back(*place);
  }
  const bool only_counts = !axis.empty() && (axis[0] == 0 || axis[0] == 1) &&
                           axis.back() - axis[0] + 1 == static_cast<double>(axis.size());
  return is_axis(axis) && !only_counts ? axis : Axis();
}

std::pair<Trace, Trace> repaired_trace(Trace given, const ReadOptions& options, const Row& repair,
                                       const Row& errors) {
  const Schema& schema = options.expected.value().schema;
  const Units units = units_of(given.axis_heading, given.value_heading, options);
  auto own = RowD::Map(given.values.data(), std::ssize(given.values));
  if (Row converted = own.cast<float>();
      !convert_values(converted, units.values, schema.units, options).empty()) {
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
