#include "io/formats/recording.hpp"

#include "base/fail.hpp"
#include "io/formats/decoders.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/names.hpp"
#include "io/formats/outline.hpp"

#include <numeric>
#include <ranges>
#include <utility>

namespace vicinal {
namespace {

constexpr Index most_channels = 64;
constexpr Index fewest_points = 16;

bool names_time(const std::string& name) {
  static const std::regex time(
      R"((elapsed[ _]?)?(t|time|times|time[ _]?stamp|date[ _]?time|seconds?|sec|millis|ms|zeit))"
      R"(([ _]?(elapsed|[mun]?s|sec|seconds)| ?[(\[].*[)\]])?)",
      std::regex::icase);
  return matches(name, time);
}

bool mentions_time(const std::string& name) {
  static const std::regex time(
      R"(.*(time|zeit|temps|tiempo|elapsed|epoch|seconds|micros|millis|x_value|[(\[ _][mun]?s(ec)?[)\]]?$).*)",
      std::regex::icase);
  return matches(name, time);
}

/// In seconds, or 0 if the name does not say.
double unit_in(const std::string& name) {
  static const std::vector<std::pair<std::regex, double>> units = [] {
    const auto word = [](const char* words) {
      return std::regex(concat("(.*[ _(\\[])?(", words, ")([ _)\\]].*)?"), std::regex::icase);
    };
    return std::vector{std::pair(word("ns|nanos\\w*"), 1e-9),
                       {word("us|µs|micros\\w*"), 1e-6},
                       {word("ms|msec|millis\\w*"), 1e-3},
                       {word("s|sec|seconds?|x_value"), 1.0}};
  }();
  const auto found =
      std::ranges::find_if(units, [&](const auto& unit) { return matches(name, unit.first); });
  return found != units.end() ? found->second : 0;
}

std::vector<double> steps_of(const std::vector<double>& values) {
  std::vector<double> steps;
  std::ranges::transform(values | std::views::drop(1), values, std::back_inserter(steps),
                         std::minus());
  return steps;
}

/// Points a second, from the usual step of some `times`, which pauses do not lengthen. Without a
/// `unit`, a date of our time shows it, and else a whole step is taken for milliseconds.
double rate_from(const std::vector<double>& times, double unit) {
  std::vector<double> steps = steps_of(times);
  std::erase_if(steps, [](double step) { return !(step >= 0); });
  // A clock that is coarser than the points counts only from its first tick to its last.
  if (const auto ticks = [](double step) { return step > 0; };
      std::ranges::count(steps, 0) > 0 && std::ranges::count_if(steps, ticks) > 1) {
    steps.erase(std::ranges::find_if(steps | std::views::reverse, ticks).base(), steps.end());
    steps.erase(steps.begin(), std::ranges::find_if(steps, ticks) + 1);
  }
  std::ranges::sort(steps);
  const double longest = steps.empty() ? 0 : 1.6 * steps[steps.size() * 9 / 10];
  std::erase_if(steps, [&](double step) { return longest > 0 && step > longest; });
  const double step = std::reduce(steps.begin(), steps.end()) / static_cast<double>(steps.size());
  for (const double own : {1.0, 1e-3, 1e-6, 1e-9}) {
    unit = unit == 0 && own * times[0] > 1e9 && own * times[0] < 4e9 ? own : unit;
  }
  return step > 0 ? 1 / (step * (unit > 0 ? unit : step >= 1 ? 1e-3 : 1)) : 0;
}

/// The share of the steps that pass the test against 0.
double share_of_steps(const std::vector<double>& values, const auto& test) {
  const auto count =
      std::ranges::count_if(steps_of(values), [&](double step) { return test(step, 0); });
  return static_cast<double>(count) / static_cast<double>(values.size() - 1);
}

/// How many of the first columns of a file without a header are the hour, the minute and so on:
/// they hardly ever fall, and the last of them always rises.
Index count_clock_columns(const std::vector<std::vector<double>>& columns) {
  constexpr double nearly_all = 0.95;
  Index count = 0;
  for (Index j = 0;
       j + 1 < std::ssize(columns) && share_of_steps(columns[j], std::greater_equal()) > nearly_all;
       ++j) {
    count = share_of_steps(columns[j], std::greater()) > nearly_all ? j + 1 : count;
  }
  return count > 1 ? count : 0;
}

/// Whether the `variable` is empty, or one of its parts is the column's `number` or ends the name.
/// Arrays have the number 0, and only for them may a numeral end a name.
bool is_asked_for(const std::string& variable, const std::string& name, Index number) {
  const auto names_it = [&](const std::string& part) {
    return number > 0 && GridCell{part}.is_numeral() ? part == std::to_string(number)
                                                     : name.ends_with(part);
  };
  return variable.empty() || name == variable ||
         std::ranges::any_of(split_line(variable, ',').texts(), names_it);
}

/// The seconds in a time of day such as 12:30:01.25, wherever it stands in the text. Else NaN.
double seconds_in(const GridCell& cell) {
  static const std::regex clock(R"((\d\d?):(\d\d):(\d\d([.,]\d+)?))");
  const std::string text(cell.text.substr(0, 100));
  std::smatch match;
  return std::regex_search(text, match, clock)
             ? 3600 * std::stod(match.str(1)) + 60 * std::stod(match.str(2)) +
                   any_number(match.str(3)).value_or(NAN)
             : NAN;
}

Recording open_sound(const fs::path& path, const std::string& start) {
  // libsndfile reads what there is of a WAV file. A recorder that streams leaves its size open.
  std::uint32_t size = 0;
  for (std::size_t k = 8; start.starts_with("RIFF") && k-- > 4;) {
    size = size << 8U | static_cast<unsigned char>(start[k]);
  }
  if (size < 0x7FFF'0000U && size > fs::file_size(path)) {
    cut_short();
  }
  const Sound sound = decode_sound(path);
  return {sound.channels, sound.rate,
          [sound, left = sound.points](Index count) mutable {
            const std::vector<float> values = sound.read(count);
            const Index points = std::ssize(values) / sound.channels;
            left -= points;
            if (points < count && left > 0 &&
                sound.points < std::numeric_limits<std::int32_t>::max()) {
              cut_short();
            }
            return Mat(Mat::Map(values.data(), points, sound.channels));
          },
          true};
}

/// The rate that a variable of one number states, or else the `known` one.
double stated_rate(const std::string& name, double value, double known) {
  static const std::regex rate_name("fs|sr|sample_?rate|sampling_?(rate|freq(uency)?)",
                                    std::regex::icase);
  const double rate = matches(name, rate_name) ? value
                      : known > 0              ? known // a bare "rate" may also be a shaft's
                      : name == "dt"           ? 1 / value
                      : name == "rate"         ? value
                                               : 0;
  return std::isnormal(rate) ? std::abs(rate) : 0;
}

/// `count` points from the `first`, with a column for each of the array's channels.
Mat points_of(const Array& array, Index length, Index first, Index count) {
  const Index width = array.size() / length;
  if ((array.column_major ? array.shape.front() : array.shape.back()) != length) {
    MatD interleaved(count, width);
    if (count > 0) {
      array.read(first * width, std::span(interleaved.data(), interleaved.size()));
    }
    return interleaved.cast<float>();
  }
  MatD channels(width, count);
  for (Index k = 0; k < width && count > 0; ++k) {
    array.read(k * length + first, std::span(&channels(k, 0), count));
  }
  return channels.transpose().cast<float>();
}

Recording open_arrays(const Arrays& arrays, const std::string& variable) {
  Recording found{0, 0, {}};
  Arrays own;
  Index length = 0;
  for (const Array& array : arrays) {
    const Index points = array.shape.empty() ? 1 : std::ranges::max(array.shape);
    if (!array.read) {
      continue;
    }
    const std::string name = lower_case(array.name.substr(array.name.rfind('.') + 1));
    if (array.size() == 1) {
      found.rate = stated_rate(name, array.values()[0], found.rate);
    } else if (points >= fewest_points && names_time(name)) {
      found.rate = found.rate > 0 ? found.rate : rate_from(array.values(), unit_in(name));
    } else if (points >= fewest_points && array.rank() <= 2 &&
               is_asked_for(variable, array.name, 0)) {
      if (length > 0 && points != length) {
        fail("its variables differ in length; give the end of the name to read with ",
             Hint{"variable"});
      }
      length = points;
      found.channels += array.size() / points;
      own.push_back(array);
      found.names.push_back(array.name);
    }
  }
  if (own.empty() || found.channels > std::min(most_channels, length / 4)) {
    fail("it holds no recording", variable.empty() ? "" : " whose name ends in " + variable);
  }
  found.next = [own, length, channels = found.channels, passed = Index{0}](Index count) mutable {
    count = std::min(count, length - passed);
    Mat points(count, channels);
    for (Index c = 0; const Array& array : own) {
      const Index width = array.size() / length;
      points.middleCols(std::exchange(c, c + width), width) =
          points_of(array, length, passed, count);
    }
    passed += count;
    return points;
  };
  return found;
}

/// Gives those `columns` of the table's next lines, at each call.
decltype(Recording::next) column_reader(const Grid& table, const Indices& columns, char decimal) {
  return
      [=, rows = std::make_shared<Records>(table.open()), has_ended = false](Index count) mutable {
        std::vector<float> values;
        for (Index i = 0; i < count && !has_ended; ++i) {
          const Record* row = (*rows)();
          has_ended = row == nullptr;
          for (const Index j : has_ended ? Indices() : columns) {
            const GridCell cell = (*row)[j];
            if (cell.is_word()) {
              fail("line ", row->line, " has '", cell.text.substr(0, 40), "' in ",
                   table.describe(j), "; give it a number");
            }
            values.push_back(static_cast<float>(decimal == 0 ? cell.value()
                                                             : NumberFormat{decimal, true}(cell)));
          }
        }
        return Mat(
            Mat::Map(values.data(), std::ssize(values) / std::ssize(columns), std::ssize(columns)));
      };
}

enum class ColumnHolds { time, rising_time, count, axis, values };

/// Judges a column by its name and first `values`. Only the first of several may be an axis.
ColumnHolds column_holds(const std::string& name, const std::vector<double>& values,
                         bool is_numeric, bool may_be_axis) {
  const bool rises =
      values.back() > values[0] && share_of_steps(values, std::greater_equal()) > 0.98;
  if (rises && share_of_steps(values, [](double step, int) { return step == 1; }) == 1 &&
      !names_time(name) && unit_in(name) == 0) {
    return ColumnHolds::count;
  }
  const bool leads = rises && may_be_axis && share_of_steps(values, std::greater()) > 0.9;
  if (names_time(name) || (rises && (!is_numeric || mentions_time(name) || unit_in(name) > 0 ||
                                     (leads && name.empty())))) {
    return rises ? ColumnHolds::rising_time : ColumnHolds::time;
  }
  return leads ? ColumnHolds::axis : ColumnHolds::values;
}

Recording open_text(const fs::path& path, const std::string& variable, char decimal) {
  constexpr Index looked_at = 2000;
  const Grid grid = text_grid(path, find_separator(path));
  const Survey surveyed = survey(grid);
  const Grid table = cut(grid, surveyed.outline, surveyed.rows);
  const std::vector<Record> top = table.first_rows(looked_at, looked_at * most_channels);
  Recording found{0, 0, {}};
  std::vector<std::vector<double>> tops(std::ssize(top) >= fewest_points ? table.width : 0);
  for (Index j = 0; std::vector<double> & values : tops) {
    std::ranges::transform(top, std::back_inserter(values), [&](const Record& row) {
      return surveyed.numeric[j] ? row[j].value() : seconds_in(row[j]);
    });
    ++j;
  }
  Indices columns;
  bool has_unit = false;
  for (Index j = table.names.empty() ? count_clock_columns(tops) : 0; j < std::ssize(tops); ++j) {
    const std::string name = table.names.empty() ? "" : table.names[j];
    const ColumnHolds holds =
        column_holds(name, tops[j], surveyed.numeric[j], j == 0 && table.width > 1);
    const double unit = surveyed.numeric[j] ? unit_in(name) : 1;
    found.has_axis |= holds == ColumnHolds::axis;
    if (holds == ColumnHolds::rising_time && !has_unit && (unit > 0 || found.rate == 0)) {
      found.rate = rate_from(tops[j], unit);
      has_unit = unit > 0 && surveyed.numeric[j];
    } else if (holds == ColumnHolds::values && surveyed.numeric[j] && !names_label_column(name) &&
               is_asked_for(variable, name, j + 1)) {
      columns.push_back(j);
      found.names.insert(found.names.end(), name.empty() ? 0 : 1, name);
    }
  }
  if (columns.empty() || std::ssize(columns) > most_channels) {
    fail("it holds no recording, which needs a line for each of at least ", fewest_points,
         " points, and a column for each of up to ", most_channels, " channels");
  }
  found.channels = std::ssize(columns);
  found.next = column_reader(table, columns, decimal);
  return found;
}

} // namespace

double rate_of(const std::string& name, const std::vector<double>& values) {
  const bool is_time = std::ssize(values) >= fewest_points &&
                       column_holds(name, values, true, false) == ColumnHolds::rising_time;
  return is_time ? rate_from(values, unit_in(name)) : 0;
}

bool is_sound(std::string_view start) {
  return start.starts_with("fLaC") || (start.size() >= 12 && start.substr(8, 4) == "WAVE");
}

bool names_sound(const fs::path& path) {
  return extension_of(path) == ".wav" || extension_of(path) == ".flac";
}

Recording open_recording(const fs::path& path, const std::string& variable, char decimal) {
  const std::string start = ByteSource(path).read(4096);
  if (is_sound(start)) {
    return open_sound(path, start);
  }
  if (names_sound(path)) {
    fail("it is no WAV or FLAC file, or it is damaged");
  }
  if (is_npy(start) || is_mat(start, path)) {
    return open_arrays(is_npy(start) ? Arrays{read_npy(path)} : read_mat(path), variable);
  }
  if (start.find('\0') != std::string::npos) {
    fail("it holds no recording; give WAV, FLAC, text, MAT or NPY");
  }
  return open_text(path, variable, decimal);
}

} // namespace vicinal
