#include "io/ingest/range.hpp"

#include "base/fail.hpp"
#include "io/formats/text.hpp"

#include <utility>

namespace vicinal {

Indices points_in_range(const Axis& axis, const std::string& range) {
  std::vector<std::pair<double, double>> parts;
  for (const std::string& part : range.empty() ? Labels{":"} : split_line(range, ',').texts()) {
    const Labels ends = split_line(part, ':').texts();
    const auto is_end = [](const std::string& end) { return end.empty() || parse_number(end); };
    if (ends.size() != 2 || !std::ranges::all_of(ends, is_end)) {
      fail<OptionError>(Hint{"range", range},
                        " is not allowed: give parts of the axis, as in 900:1800,2800:3100");
    }
    parts.emplace_back(std::minmax(
        {parse_number(ends[0]).value_or(-HUGE_VAL), parse_number(ends[1]).value_or(HUGE_VAL)}));
  }
  Indices points = all_indices(std::ssize(axis));
  std::erase_if(points, [&](Index j) {
    return std::ranges::none_of(
        parts, [&](const auto& part) { return axis[j] >= part.first && axis[j] <= part.second; });
  });
  return points;
}

Matrix within_range(MatrixView spectra, Schema& schema, const std::string& range) {
  if (schema.axis.empty()) {
    fail<OptionError>(
        Hint{"range"},
        " needs spectra with an axis, such as columns that are named by their wavelengths");
  }
  const Indices points = points_in_range(schema.axis, range);
  for (const std::string& part : split_line(range, ',').texts()) {
    if (points_in_range(schema.axis, part).size() < 2) {
      fail<OptionError>(Hint{"range", range}, ": the axis runs from ", schema.axis.front(), " to ",
                        schema.axis.back(), ", and has no two points in ", part);
    }
  }
  schema.range = range;
  schema.whole_axis = std::exchange(schema.axis, take(schema.axis, points));
  if (!schema.feature_names.empty()) {
    schema.feature_names = take(schema.feature_names, points);
  }
  return exported(Mat(mapped(spectra)(Eigen::all, points)));
}

} // namespace vicinal
