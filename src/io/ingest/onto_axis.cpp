#include "io/ingest/onto_axis.hpp"

#include "base/fail.hpp"
#include "model/front_end.hpp"
#include "numeric/curves.hpp"
#include "numeric/units.hpp"

namespace vicinal {
namespace {

std::string range_of(const Axis& axis) {
  return concat(std::ranges::min(axis), " to ", std::ranges::max(axis));
}

Row as_row(std::span<const double> values) {
  return RowD::Map(values.data(), std::ssize(values)).cast<float>();
}

Row centred_unit(const Row& values) {
  return (values.array() - values.mean()).matrix().stableNormalized();
}

/// One less its highest correlation with a sample that the model keeps.
float unlikeness(const Row& spectrum, const Model& model) {
  const State& kept = task_of(model).support.state;
  const Mat& samples = kept.get("samples");
  const Row own = centred_unit(interpolated(spectrum));
  float best = -1;
  for (const auto& sample : samples.rowwise()) {
    best = std::max(best, centred_unit(sample).dot(own));
  }
  return 1 - best;
}

} // namespace

Units units_of(const std::string& axis_heading, const std::string& value_heading,
               const ReadOptions& options) {
  for (std::istringstream words(options.units); words.good() && !options.units.empty();) {
    std::string word;
    std::getline(words, word, ',');
    if (const Units named = units_in(word); named.values.empty() && named.axis.empty()) {
      fail<OptionError>(Hint{"units", options.units},
                        " is not allowed: give absorbance, "
                        "transmittance or reflectance; cm-1, um, nm or raman; or one of each");
    }
  }
  const Units given = units_in(options.units);
  const Units own = units_in(value_heading);
  const Units& values =
      own.values.empty() || (own.values == given.values && !own.background) ? given : own;
  const std::string axis = units_in(axis_heading).axis;
  return {values.values, axis.empty() ? given.axis : axis, values.background};
}

Axis axis_for(const Schema& schema, const Axis& own, const std::string& unit) {
  if (unit.empty() || !schema.units.axis.empty()) {
    return unit.empty() ? own : converted_axis(own, unit, schema.units.axis);
  }
  std::vector<Axis> candidates{own};
  if (const Labels convertible{"cm-1", "nm", "um"};
      std::ranges::count(convertible, unit) > 0 && std::ranges::min(own) > 0) {
    std::ranges::transform(convertible, std::back_inserter(candidates),
                           [&](const std::string& to) { return converted_axis(own, unit, to); });
  }
  return std::ranges::max(
      candidates, {}, [&](const Axis& axis) { return Resampler(axis, schema.axis).coverage(); });
}

std::optional<double> background_for(const MatRef& spectra, const std::string& unit,
                                     const ReadOptions& options) {
  const auto own = usual_background(spectra, unit);
  const auto& model = options.expected;
  if (own != 1 || !model || !model->model || model->schema.units.background != 100 ||
      !task_of(*model->model).support.state.has("samples")) {
    return own;
  }
  // Shares, or very dark samples in per cent: whichever is as bright as a training sample.
  const Mat& kept = task_of(*model->model).support.state.get("samples");
  const Eigen::ArrayXf known = kept.rowwise().maxCoeff().array().max(1e-6F).log();
  const float top = std::max(spectra.maxCoeff<Eigen::PropagateNumbers>(), 1e-6F);
  return (known - std::log(top)).abs().minCoeff() < (known - std::log(100 * top)).abs().minCoeff()
             ? 100
             : 1;
}

std::string convert_values(Eigen::Ref<Row> values, const Units& given, const Units& wanted,
                           const ReadOptions& options) {
  const std::string& unit = given.values;
  if (!wanted.background || !is_ratio(unit)) {
    return {};
  }
  if (const bool is_named = !unit.empty() && (!wanted.values.empty() || wanted.background > 0);
      is_named && (unit == kubelka_munk) != (wanted.values == kubelka_munk)) {
    values = unit == kubelka_munk
                 ? Row(converted_values(from_kubelka_munk(values), 1, *wanted.background))
                 : to_kubelka_munk(converted_values(values, given.background.value_or(0), 1));
    return unit;
  }
  const auto own = unit.empty() ? background_of(values) : given.background;
  const bool is_sure = !unit.empty() && !wanted.values.empty();
  if (!own || own == wanted.background || !(is_sure || own == background_of(values))) {
    return {};
  }
  constexpr float clearly = 0.5F;
  const Row converted = converted_values(values, *own, *wanted.background);
  if (const auto& model = options.expected;
      unit.empty() && model && model->model && values.size() == model->features &&
      task_of(*model->model).support.has_classes() &&
      unlikeness(converted, *model->model) > clearly * unlikeness(values, *model->model)) {
    return {};
  }
  values = converted;
  return concat(!unit.empty() ? unit
                : own > 0     ? "transmittance"
                              : "absorbance",
                own > 1 ? " in per cent" : "");
}

OntoAxis::OntoAxis(Collector& collector, const Axis& own, Units units)
    : collector_(collector), units_(std::move(units)),
      own_(axis_for(collector.data.schema, own, units_.axis)),
      resampler_(own_, collector.data.schema.axis), is_same_(own_ == collector.data.schema.axis) {
  collector.heeded.insert("units");
  collector.use_units(units_, std::ssize(own));
  const Axis& axis = collector.data.schema.axis;
  const char* whose = collector.options.expected ? "the model's" : "the other spectra's";
  if (const std::string& wanted = collector.data.schema.units.values;
      !units_.values.empty() && !wanted.empty() && units_.values != wanted &&
      !(is_ratio(wanted) && is_ratio(units_.values))) {
    fail("it holds ", units_.values, ", and ", whose, " values are ", wanted,
         "; a background or an interferogram is no spectrum of a sample, so export that instead");
  }
  const double covered = resampler_.coverage();
  // A query that lies within the model's axis is in its units, however little of it it covers.
  const double inside = Resampler(axis, own_).coverage();
  const bool is_part = covered > 0.1 && inside > 0.9 && collector.options.expected;
  if (!is_part && (covered < 0.3 || (covered < 0.7 && inside < 0.25))) {
    fail("its axis runs from ", range_of(own_), ", and ", whose, " from ", range_of(axis),
         "; they hardly overlap, so are they in other units? Name them with ", Hint{"units"},
         units_.axis == "nm" ? ". A Raman spectrum in nm must be exported as shifts" : "");
  }
  if (own_ != own) {
    collector.note(Note::Type::decision, "an axis in ", units_.axis, " is converted to ", whose,
                   " units");
  }
  if (!is_same_) {
    collector.note(Note::Type::decision, "spectra on another axis are resampled to ", axis.size(),
                   " points from ", range_of(axis));
  }
}

void OntoAxis::add(std::span<const double> values, const std::optional<std::string>& label,
                   const Origin& origin) const {
  const bool is_query = collector_.options.expected.has_value();
  std::vector<double> moved =
      is_same_ ? std::vector(values.begin(), values.end()) : resampler_(values);
  const bool falls_short = std::isnan(moved.front()) || std::isnan(moved.back());
  if (falls_short) {
    collector_.note(Note::Type::decision, "where a spectrum does not reach, ",
                    is_query ? "it counts as missing" : "it is held level");
  }
  if (falls_short && !is_query) {
    RowD::Map(moved.data(), std::ssize(moved)) = interpolated(as_row(moved)).cast<double>();
  }
  collector_.add(moved, label, origin, falls_short);
}

} // namespace vicinal
