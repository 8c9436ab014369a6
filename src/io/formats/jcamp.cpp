// JCAMP-DX (McDonald and Wilks 1988), with its compressed forms.
#include "base/fail.hpp"
#include "io/formats/spectrum.hpp"
#include "io/formats/text.hpp"
#include "vicinal/limits.hpp"

#include <map>
#include <regex>
#include <utility>

namespace vicinal {
namespace {

/// The numbers on a line, in any of the standard's forms. A letter stands for a sign and a first
/// digit, and says whether the number is a value, a difference or a count of repeats.
struct DataLine {
  explicit DataLine(std::string_view text) {
    for (std::size_t at = 0;
         (at = text.find_first_not_of(" \t,;", at)) != std::string_view::npos;) {
      const char first = text[at];
      std::size_t end = std::min(text.find_first_not_of("0123456789.", at + 1), text.size());
      if (text.find_first_of("Ee", end) == end && text.find_first_of("+-", end) == end + 1) {
        end = std::min(text.find_first_not_of("0123456789", end + 2), text.size());
      }
      add(first, std::string(text.substr(at + 1, end - at - 1)));
      at = end;
    }
  }

  std::vector<double> numbers;
  /// If the last was given so, the next line repeats it as a check.
  std::optional<double> difference;

private:
  void add(char first, const std::string& rest) {
    const auto coded = [&](std::string_view letters) -> std::optional<double> {
      const std::size_t place = letters.find(first);
      return place == std::string_view::npos
                 ? std::nullopt
                 : parse_number(concat(place > 9 ? "-" : "", place > 9 ? place - 9 : place, rest));
    };
    if (const auto step = coded("%JKLMNOPQRjklmnopqr"); step && !numbers.empty()) {
      numbers.push_back(numbers.back() + *(difference = step));
    } else if (const auto count = coded(" STUVWXYZs"); count && !numbers.empty()) {
      if (*count + static_cast<double>(numbers.size()) > limits::features) {
        fail("the spectrum is past the limit of ", limits::features, " points");
      }
      for (Index k = 1; k < static_cast<Index>(*count); ++k) {
        numbers.push_back(numbers.back() + difference.value_or(0));
      }
    } else {
      const auto squeezed = coded("@ABCDEFGHIabcdefghi");
      const auto value = first == '?' ? std::optional<double>(NAN)
                         : squeezed   ? squeezed
                                      : parse_number(first + rest);
      if (!value) {
        fail("'", first, rest.substr(0, 20), "' is not a number");
      }
      numbers.push_back(*value);
      difference.reset();
    }
  }
};

/// In "600,25, 0,05", a comma between two digits is a decimal one.
std::string with_decimal_points(std::string_view line) {
  static const std::regex pair(R"((-?\d+),(\d+)(, +)(-?\d+),(\d+))");
  const std::string text(line);
  return text.size() < 60 && std::ranges::count(text, ',') == 3 && std::regex_match(text, pair)
             ? std::regex_replace(text, pair, "$1.$2 $4.$5")
             : text;
}

class JcampReader {
public:
  void read(std::string_view line) {
    line = trimmed(line.substr(0, line.find("$$")));
    if (line.starts_with("##")) {
      finish();
      const std::size_t equals = std::min(line.find('='), line.size() - 1);
      std::string label = lower_case(std::string(line.substr(2, equals < 2 ? 0 : equals - 2)));
      std::erase_if(
          label, [](char c) { return std::string_view(" -_/").find(c) != std::string_view::npos; });
      if (label == "title") { // a block does not inherit the scale of the one before
        fields_.erase("xfactor");
        fields_.erase("yfactor");
        fields_.erase("npoints");
      }
      std::string& value = fields_[label] = lower_case(std::string(line.substr(equals + 1)));
      std::erase_if(value, [](char c) { return c == ' ' || c == '\t'; });
      if (label == "ntuples") {
        fail("JCAMP-DX with NTUPLES is not read; export each spectrum as XYDATA or as two-column "
             "text");
      }
      form_ = label != "xydata" && label != "xypoints" ? Form::none
              : value.find("++") != std::string::npos  ? Form::even
                                                       : Form::pairs;
    } else if (form_ != Form::none && !line.empty()) {
      add(DataLine(with_decimal_points(line)));
    }
  }

  void finish() {
    if (std::exchange(form_, Form::none) == Form::none) {
      return;
    }
    Trace trace = std::exchange(trace_, {});
    const auto count = static_cast<double>(trace.values.size());
    if (field("npoints", count) != count) {
      fail("NPOINTS is ", field("npoints", count), ", but there are ", count,
           " points; is the file cut short?");
    }
    const bool even = trace.axis.empty();
    if (fields_["datatype"] == "massspectrum" && !even) {
      fail("this mass spectrum is a list of peaks, which is not read; bin the peaks on one axis, "
           "and save that as a table");
    }
    constexpr double most_points = 20e6;
    points_ += count;
    if (points_ > most_points) {
      fail("the file is past the limit of ", static_cast<Index>(most_points), " points; split it");
    }
    trace.axis.resize(trace.values.size());
    auto places = RowD::Map(trace.axis.data(), std::ssize(trace.axis));
    places = even ? RowD::LinSpaced(places.size(), field("firstx"), field("lastx"))
                  : RowD(places * field("xfactor", 1));
    RowD::Map(trace.values.data(), places.size()) *= field("yfactor", 1);
    const bool is_raman = fields_["datatype"].starts_with("raman") && fields_["xunits"] == "1/cm";
    trace.axis_heading = is_raman ? "Raman shift" : fields_["xunits"];
    const bool is_interferogram = fields_["datatype"].ends_with("interferogram");
    trace.value_heading = is_interferogram ? "interferogram" : fields_["yunits"];
    trace.tidy();
    static const std::regex background(R"(:(dark|reference|background)spectrum$)");
    const std::string& title = fields_["title"];
    trace.is_background = std::regex_search(
        title.substr(title.size() - std::min<std::size_t>(title.size(), 40)), background);
    traces.push_back(std::move(trace));
    line_starts_.clear();
    repeats_last_ = false;
  }

  std::vector<Trace> traces;

private:
  enum class Form { none, even, pairs };

  [[nodiscard]] double field(const std::string& label, std::optional<double> otherwise = {}) const {
    const auto entry = fields_.find(label);
    const auto number = entry != fields_.end() ? any_number(entry->second) : otherwise;
    if (!number) {
      fail("##", label, " is missing, or is no number");
    }
    return *number;
  }

  void add(const DataLine& line) {
    const std::vector<double>& numbers = line.numbers;
    std::vector<double>& values = trace_.values;
    if (form_ == Form::pairs) {
      if (numbers.size() % 2 != 0) {
        fail("the numbers are not in pairs");
      }
      for (std::size_t k = 0; k < numbers.size(); k += 2) {
        trace_.axis.push_back(numbers[k]);
        values.push_back(numbers[k + 1]);
      }
    } else if (numbers.size() > 1) {
      // Lines that are out of order would give the values other places.
      line_starts_.push_back(numbers[0]);
      if (const auto last = line_starts_.rbegin();
          line_starts_.size() > 2 && (last[0] - last[1]) * (last[1] - last[2]) < 0) {
        fail("its place, ", numbers[0], ", is out of order; the file is damaged");
      }
      // Some writers end with a check of 0.
      if (repeats_last_ && std::abs(numbers[1] - values.back()) > 1 &&
          (numbers.size() > 2 || numbers[1] != 0)) {
        fail("its first value should repeat the last of the line before; the file is damaged");
      }
      values.insert(values.end(), numbers.begin() + (repeats_last_ ? 2 : 1), numbers.end());
      repeats_last_ = line.difference.has_value();
    }
    if (std::ssize(values) > limits::features) {
      fail("the spectrum is past the limit of ", limits::features, " points");
    }
  }

  std::map<std::string, std::string> fields_;
  Form form_ = Form::none;
  Trace trace_;
  bool repeats_last_ = false;
  std::vector<double> line_starts_;
  double points_ = 0;
};

} // namespace

bool is_jcamp(std::string_view start) {
  const std::string text = lower_case(std::string(start));
  return text.find("##title") < (text.starts_with("$$") ? text.size() : 100) &&
         (text.find("##jcamp") != std::string::npos || text.find("##xydata") != std::string::npos);
}

std::vector<Trace> read_jcamp(const fs::path& path) {
  LineReader lines(path);
  JcampReader reader;
  try {
    while (const auto line = lines.next()) {
      reader.read(*line);
    }
    reader.finish();
  } catch (const Error& error) {
    fail("line ", lines.number(), ": ", message_of(error));
  }
  if (reader.traces.empty()) {
    fail("this JCAMP-DX file has no XYDATA; a table of peaks is not read, so export the whole "
         "spectrum");
  }
  return reader.traces;
}

} // namespace vicinal
