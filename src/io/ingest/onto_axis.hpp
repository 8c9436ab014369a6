#pragma once

#include "io/ingest/collector.hpp"
#include "numeric/axis.hpp"

namespace vicinal {

/// The units that a file's headings name, or else those of the option `units`.
Units units_of(const std::string& axis_heading, const std::string& value_heading,
               const ReadOptions& options);

/// In the unit of the schema's axis. If that has none, in whichever makes the two overlap most.
Axis axis_for(const Schema& schema, const Axis& own, const std::string& unit);

/// The one background of spectra in that unit whose file states no scale.
std::optional<double> background_for(const MatRef& spectra, const std::string& unit,
                                     const ReadOptions& options);

/// Converts a spectrum to the `wanted` units. Unless both name theirs, its shape must plainly call
/// for that; and unless it names its own, that must make it much more like a sample of the options'
/// model. Returns what it was taken for, if it was changed.
std::string convert_values(Eigen::Ref<Row> values, const Units& given, const Units& wanted,
                           const ReadOptions& options);

/// Takes signals from their own axis to that of the model, or of the data so far.
class OntoAxis {
public:
  /// Throws if the two hardly overlap.
  OntoAxis(Collector& collector, const Axis& own, Units units);
  /// Adds one spectrum, which may have NaNs at its ends.
  void add(std::span<const double> values, const std::optional<std::string>& label,
           const Origin& origin) const;

private:
  Collector& collector_;
  Units units_;
  Axis own_;
  Resampler resampler_;
  bool is_same_;
};

} // namespace vicinal
