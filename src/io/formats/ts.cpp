// The UCR archive's time series.
#include "base/fail.hpp"
#include "io/formats/formats.hpp"

#include <utility>

namespace vicinal {

bool is_ts(const fs::path& path) {
  const std::string first = first_statement(path);
  return std::ranges::any_of(std::array{"@problemname", "@timestamps", "@univariate", "@classlabel",
                                        "@missing", "@equallength", "@serieslength"},
                             [&](const char* tag) { return first.starts_with(tag); });
}

TableSource open_ts(const fs::path& path) {
  LineReader lines(path, true);
  bool labelled = false;
  for (auto line = lines.next(); line && lower_case(std::string(trimmed(*line))) != "@data";
       line = lines.next()) {
    const std::string statement = lower_case(std::string(trimmed(*line)));
    const bool yes = statement.find("true") != std::string::npos;
    if (yes ? statement.starts_with("@timestamps")
            : statement.starts_with("@univariate") || statement.starts_with("@equallength")) {
      fail("line ", lines.number(), " says ", *line,
           "; only series of one variable and one length, without times, are read");
    }
    labelled = labelled || (statement.starts_with("@classlabel") && yes);
  }
  const auto series = [labelled](LineReader& rest) {
    auto row = read_record(rest, ',');
    if (row && labelled) {
      const std::string last = row->cells.back();
      const std::size_t colon = last.find(':');
      if (colon == std::string::npos) {
        fail("line ", row->line, " has no ':' and label at its end");
      }
      row->cells.back() = trimmed(last.substr(0, colon));
      row->cells.emplace_back(trimmed(last.substr(colon + 1)));
    }
    return row;
  };
  auto first = series(lines);
  const auto label = labelled && first ? std::optional(std::ssize(first->cells) - 1) : std::nullopt;
  return {[=]() mutable { return first ? std::exchange(first, {}) : series(lines); },
          "a .ts file of series", ',', false, label};
}

} // namespace vicinal
