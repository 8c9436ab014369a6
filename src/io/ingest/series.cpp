// Signals without an axis, which may have several channels and differ in length.
#include "base/fail.hpp"
#include "io/ingest/readers.hpp"
#include "numeric/curves.hpp"

namespace vicinal {
namespace {

/// Archives pad a short series with NaNs.
std::vector<double> without_padding(std::vector<double> values, bool keeps_gaps) {
  while (!keeps_gaps && values.size() > 1 && std::isnan(values.back())) {
    values.pop_back();
  }
  return values;
}

} // namespace

std::vector<double> stretched_to(std::vector<double> values, Index length) {
  if (std::ssize(values) == length || values.size() == 1) {
    values.resize(length, values.front());
    return values;
  }
  const auto even_axis = [](Index size) {
    const RowD places = RowD::LinSpaced(size, 0, 1);
    return Axis(places.begin(), places.end());
  };
  return Resampler(even_axis(std::ssize(values)), even_axis(length))(values);
}

void collect_series(Collector& collector, std::vector<TimeSeries> all) {
  if (all.empty()) {
    fail("there are no samples");
  }
  const ReadOptions& options = collector.options;
  const Index channels = std::ssize(all.front().channels);
  for (TimeSeries& series : all) {
    if (std::ssize(series.channels) != channels ||
        std::ranges::any_of(series.channels, &std::vector<double>::empty)) {
      fail(series.place, " does not have ", channels, " channels with values, as the first has");
    }
    for (std::vector<double>& values : series.channels) {
      values = without_padding(std::move(values), options.missing.has_value());
    }
  }
  collect_recordings(collector, all);
}

} // namespace vicinal
