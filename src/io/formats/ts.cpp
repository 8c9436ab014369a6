// The UCR and UEA archives' time series.
#include "base/fail.hpp"
#include "io/formats/formats.hpp"

namespace vicinal {
namespace {

std::vector<std::string> split_at(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream rest(text + separator);
  for (std::string part; std::getline(rest, part, separator);) {
    parts.emplace_back(trimmed(part));
  }
  return parts;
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
  LineReader lines(path, true);
  bool labelled = false;
  for (auto line = lines.next(); line && lower_case(std::string(trimmed(*line))) != "@data";
       line = lines.next()) {
    const std::string statement = lower_case(std::string(trimmed(*line)));
    const bool yes = statement.find("true") != std::string::npos;
    if (yes && statement.starts_with("@timestamps")) {
      fail("line ", lines.number(), " says ", *line, "; only series without times are read");
    }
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
    auto parts = split_at(*line, ':');
    if (labelled && parts.size() < 2) {
      fail(series.place, " has no ':' and label at its end");
    }
    if (labelled) {
      series.label = parts.back() == "?" ? "" : parts.back();
      parts.pop_back();
    }
    for (const std::string& channel : parts) {
      std::vector<double>& values = series.channels.emplace_back();
      for (const std::string& cell : split_at(channel, ',')) {
        const auto number = parse_number(cell);
        if (!number && !means_missing(cell)) {
          fail(series.place, " has '", cell.substr(0, 40), "', which is no number");
        }
        values.push_back(number.value_or(NAN));
      }
    }
  }
  return all;
}

} // namespace vicinal
