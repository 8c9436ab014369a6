// The UCR and UEA archives' time series.
#include "base/fail.hpp"
#include "io/formats/formats.hpp"

namespace vicinal {
namespace {

std::vector<double> channel_in(const std::string& text, const std::string& place) {
  std::vector<double> values;
  for (const std::string& cell : split_line(text, ',').texts()) {
    const auto number = parse_number(cell);
    if (!number && !means_missing(cell)) {
      fail(place, " has '", cell.substr(0, 40), "', which is no number");
    }
    values.push_back(number.value_or(NAN));
  }
  return values;
}

} // namespace

bool is_ts(const fs::path& path) {
  const std::string first = first_statement(path);
  return std::ranges::any_of(std::array{"@problemname", "@timestamps", "@univariate", "@classlabel",
                                        "@missing", "@equallength", "@serieslength", "@targetlabel",
                                        "@dimensions"},
                             [&](const char* tag) { return first.starts_with(tag); });
}

std::vector<TimeSeries> read_ts(const fs::path& path) {
  LineReader lines(path);
  bool labelled = false;
  bool equal_lengths = false;
  for (auto line = lines.next(); line && lower_case(std::string(trimmed(*line))) != "@data";
       line = lines.next()) {
    const std::string statement = lower_case(std::string(trimmed(*line)));
    const bool yes = statement.find("true") != std::string::npos;
    if (yes && statement.starts_with("@timestamps")) {
      fail("line ", lines.number(), " says ", *line, "; only series without times are read");
    }
    equal_lengths = equal_lengths || (yes && statement.starts_with("@equallength"));
    labelled =
        labelled ||
        (yes && (statement.starts_with("@classlabel") || statement.starts_with("@targetlabel")));
  }
  std::vector<TimeSeries> all;
  while (const auto line = lines.next()) {
    if (const auto text = trimmed(*line); text.empty() || text.starts_with('#')) {
      continue;
    }
    TimeSeries& series = all.emplace_back(TimeSeries{.place = concat("line ", lines.number())});
    auto parts = split_line(*line, ':').texts();
    if (labelled && parts.size() < 2) {
      fail(series.place, " has no ':' and label at its end");
    }
    if (labelled) {
      series.label = parts.back() == "?" ? "" : parts.back();
      parts.pop_back();
    }
    for (const std::string& channel : parts) {
      const auto& values = series.channels.emplace_back(channel_in(channel, series.place));
      if (const std::size_t usual = all[0].channels[0].size();
          equal_lengths && values.size() != usual) {
        fail(series.place, " has ", values.size(), " values and the first series ", usual,
             ", but the file declares equal lengths; mend or delete it");
      }
    }
  }
  return all;
}

} // namespace vicinal
