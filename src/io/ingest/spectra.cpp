// Brings spectra to one axis, and makes samples of them.
#include "io/ingest/spectra.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "numeric/units.hpp"

#include <ranges>
#include <regex>
#include <set>

namespace vicinal {
namespace {

/// The points of a spectrum of middling fineness, in the range that four fifths of them cover.
Axis common_axis(std::vector<const Axis*> axes) {
  const auto ranked = [&](std::size_t rank, const auto& key) {
    std::ranges::stable_sort(axes, {}, [&](const Axis* axis) { return key(*axis); });
    return *axes[rank];
  };
  const auto low_of = [](const Axis& axis) { return std::min(axis.front(), axis.back()); };
  const auto high_of = [](const Axis& axis) { return std::max(axis.front(), axis.back()); };
  const std::size_t spare = axes.size() / 5;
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

Units units_of(const Trace& trace, const ReadOptions& options) {
  return vicinal::units_of(trace.axis_heading, trace.value_heading, options);
}

/// Every spectrum has a say in the axis, and the first that names a unit in that.
void settle_schema(Schema& schema, const std::vector<std::vector<Trace>>& files,
                   const ReadOptions& options) {
  std::vector<Axis> axes;
  for (const Trace& trace : std::views::join(files)) {
    const Units own = units_of(trace, options);
    Units& units = schema.units;
    units.axis = units.axis.empty() ? own.axis : units.axis;
    if (units.values.empty() && !own.values.empty()) {
      units.values = own.values;
      units.background = background_of(
          RowD::Map(trace.values.data(), std::ssize(trace.values)).cast<float>(), own.values);
    }
    axes.push_back(axis_for(schema, trace.axis, own.axis));
  }
  std::vector<const Axis*> pointers;
  std::ranges::transform(axes, std::back_inserter(pointers),
                         [](const Axis& axis) { return &axis; });
  schema.axis = common_axis(pointers);
}

/// Several in one file are told apart by their numbers.
std::string name_of(const SampleFile& file, const std::vector<Trace>& traces, std::size_t k) {
  return traces.size() == 1 ? file.path.string()
                            : concat(file.path.string(), "#", k + 1,
                                     traces[k].place.empty() ? "" : " at " + traces[k].place);
}

void add_traces(Collector& collector, const SampleFile& file, const std::vector<Trace>& traces) {
  for (std::size_t k = 0; k < traces.size(); ++k) {
    const Trace& trace = traces[k];
    if (!trace.choice.empty()) {
      collector.note(Note::Type::decision, "the spectrum is ", trace.choice, "; ", Hint{"variable"},
                     " picks other values");
    }
    for (const auto& [kind, name] : trace.skipped) {
      collector.plan.skip(kind, name, Message("beside the spectrum"), false);
    }
    if (traces.size() > 1) {
      collector.plan.assign(Role::sample, "block", name_of(file, traces, k));
    }
    OntoAxis(collector, trace.axis, units_of(trace, collector.options))
        .add(trace.values, file.label, name_of(file, traces, k));
  }
}

} // namespace

bool may_be_spectrum(const fs::path& path) {
  const std::string start = ByteSource(path).read(4096);
  // Some instruments pad the names in their text with zeros.
  const bool is_binary = start.find('\0') != std::string::npos &&
                         std::ranges::any_of(start, [](char c) { return c > 0 && c < '\t'; });
  return is_jcamp(start) || !vendor_refusal(start, path).empty() ||
         ((!is_binary || is_zip(start)) && columns_of_numbers(path) > 0);
}

bool is_lone_spectrum(const fs::path& path, const ReadOptions& options) {
  const std::string start = ByteSource(path).read(4096);
  if (is_jcamp(start) || !vendor_refusal(start, path).empty()) {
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
  try {
    const Trace trace = read_columns(path, options.variable).front();
    const bool could_be_labels =
        4 * std::set(trace.values.begin(), trace.values.end()).size() <= trace.values.size() &&
        std::ranges::all_of(trace.values, [](double value) { return value == std::floor(value); });
    return std::ssize(trace.axis) >= shortest_signal && is_axis(trace.axis) && !could_be_labels &&
           (options.labels.empty() || options.labels == "none" || fs::exists(options.labels)) &&
           (columns_of_numbers(path) == 2 || !trace.choice.empty());
  } catch (const Error&) {
    return false;
  }
}

std::vector<Trace> read_traces(const fs::path& path, const ReadOptions& options) {
  const std::string start = ByteSource(path).read(4096);
  if (const std::string refusal = vendor_refusal(start, path); !refusal.empty()) {
    fail(refusal);
  }
  std::vector<Trace> traces =
      is_jcamp(start) ? read_jcamp(path) : read_columns(path, options.variable);
  if (!std::ranges::all_of(traces, &Trace::is_background) &&
      std::erase_if(traces, std::mem_fn(&Trace::is_background)) > 0) {
    traces.front().choice = "the block that is no dark or reference";
    traces.front().skipped.emplace_back("block", "the dark and the reference");
  }
  return traces;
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
    std::vector<std::vector<Trace>> read(std::min(batch, std::ssize(files) - first));
    parallel_for(std::ssize(read), [&](Index k) {
      const SampleFile& file = files[first + k];
      const auto work = [&] {
        naming(files.size() > 1 ? file.path : "",
               [&] { read[k] = read_traces(file.path, collector.options); });
      };
      files.size() > 1 && !axis.empty() ? collector.for_file(file.path, work) : work();
    });
    if (axis.empty()) {
      settle_schema(collector.data.schema, read, collector.options);
    }
    collector.expect(std::ssize(read), std::ssize(axis));
    collector.note(Note::Type::detail, "a spectrum in each file");
    for (Index k = 0; k < std::ssize(read); ++k) {
      const SampleFile& file = files[first + k];
      const auto work = [&] {
        naming(files.size() > 1 ? file.path : "", [&] { add_traces(collector, file, read[k]); });
      };
      files.size() > 1 ? collector.for_file(file.path, work) : work();
    }
  }
}

std::optional<double> place_in(const std::string& name) {
  static const std::regex place(
      R"((?:X|WL|wl|spc\.)?([-+]?[\d.,]+([eE][-+]?\d+)?) ?(nm|um|µm|cm-1|1/cm)?)");
  std::smatch match;
  return name.size() < 40 && std::regex_match(name, match, place)
             ? parse_number(match.str(1), name.find(',') != std::string::npos ? ',' : '.')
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
  const Units units = units_of(given, options);
  auto own = RowD::Map(given.values.data(), std::ssize(given.values));
  if (Row converted = own.cast<float>();
      !convert_values(converted, units.values, schema.units, options).empty()) {
    own = converted.cast<double>();
  }
  const Resampler back(schema.axis, axis_for(schema, given.axis, units.axis));
  const auto values = back(std::vector<double>(repair.begin(), repair.end()));
  const Row sizes = errors.cwiseAbs();
  const auto changes = back(std::vector<double>(sizes.begin(), sizes.end()));
  std::pair both(given, given);
  for (std::size_t j = 0; j < values.size(); ++j) {
    both.first.values[j] = changes[j] > 0 ? values[j] : given.values[j];
    both.second.values[j] -= both.first.values[j];
  }
  return both;
}

} // namespace vicinal
