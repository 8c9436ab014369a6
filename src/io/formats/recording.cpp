#include "io/formats/recording.hpp"

#include "base/fail.hpp"
#include "io/formats/decoders.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/names.hpp"
#include "io/formats/outline.hpp"
#include "numeric/axis.hpp"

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
  static const std::regex time(R"(.*(time|zeit|temps|tiempo|[(\[ _][mun]?s(ec)?[)\]]?$).*)",
                               std::regex::icase);
  return matches(name, time);
}

/// Points a second, from the mean `step` of a column of times. Where its name has no unit, a whole
/// step is taken for milliseconds.
double rate_from(double step, const std::string& name) {
  static const std::regex unit(R"(.*?(^|[ _(\[])(ms|millis|us|µs|ns|s|sec|seconds?)[)\]]?$)",
                               std::regex::icase);
  std::smatch match;
  const std::string own =
      name.size() < 100 && std::regex_match(name, match, unit) ? lower_case(match.str(2)) : "";
  const double seconds = own == "ns"                                          ? 1e-9
                         : own == "us" || own == "µs"                         ? 1e-6
                         : own.starts_with('m') || (own.empty() && step >= 1) ? 1e-3
                                                                              : 1;
  return step > 0 ? 1 / (seconds * step) : 0;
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

Recording open_arrays(const Arrays& arrays, const std::string& variable) {
  static const std::regex rate_name("fs|sr|sample_?rate|sampling_?(rate|freq(uency)?)|rate",
                                    std::regex::icase);
  Recording found{0, 0, {}};
  Arrays own;
  Index length = 0;
  for (const Array& array : arrays) {
    const Index points = array.shape.empty() ? 1 : std::ranges::max(array.shape);
    if (!array.read) {
      continue;
    }
    if (array.size() == 1 && matches(array.name, rate_name)) {
      found.rate = array.values()[0];
    } else if (points >= fewest_points && names_time(array.name)) {
      const std::vector<double> times = array.values();
      found.rate =
          rate_from((times.back() - times[0]) / static_cast<double>(points - 1), array.name);
    } else if (points >= fewest_points && array.rank() <= 2 && array.name.ends_with(variable)) {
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
      const bool is_interleaved =
          (array.column_major ? array.shape.front() : array.shape.back()) != length;
      MatD values(is_interleaved ? count : width, is_interleaved ? width : count);
      for (Index k = 0; k < (is_interleaved ? 1 : width) && count > 0; ++k) {
        array.read(is_interleaved ? passed * width : k * length + passed,
                   std::span(&values(k, 0), is_interleaved ? values.size() : count));
      }
      points.middleCols(std::exchange(c, c + width), width) =
          (is_interleaved ? values : MatD(values.transpose())).cast<float>();
    }
    passed += count;
    return points;
  };
  return found;
}

Recording open_text(const fs::path& path, const std::string& variable, char decimal) {
  constexpr Index looked_at = 2000;
  const Grid grid = text_grid(path, find_separator(path));
  const Survey surveyed = survey(grid);
  const Grid table = cut(grid, surveyed.outline, surveyed.rows);
  const std::vector<Record> top = table.first_rows(looked_at, looked_at * most_channels);
  Recording found{0, 0, {}};
  Indices columns;
  bool has_times = false;
  for (Index j = 0; j < table.width && std::ssize(top) >= fewest_points; ++j) {
    const std::string name = table.names.empty() ? "" : table.names[j];
    std::vector<double> values;
    std::ranges::transform(top, std::back_inserter(values), [&](const Record& row) {
      return surveyed.numeric[j] ? row[j].value() : seconds_in(row[j]);
    });
    const double step = (values.back() - values[0]) / static_cast<double>(values.size() - 1);
    const bool rises = step > 0 && std::ranges::is_sorted(values);
    // A column that only counts the lines is no channel, and no time either.
    const bool counts = rises && step == 1 && !names_time(name);
    const bool leads = j == 0 && table.width > 1 && surveyed.numeric[j] && is_axis(values);
    if (!counts &&
        (names_time(name) ||
         (rises && (!surveyed.numeric[j] || (leads && (name.empty() || mentions_time(name))))))) {
      found.rate =
          has_times ? found.rate : rate_from(rises ? step : 0, surveyed.numeric[j] ? name : "s");
      has_times = true;
    } else if (leads && !counts) {
      found.has_axis = true;
    } else if (surveyed.numeric[j] && !counts && !names_label_column(name) &&
               (variable.empty() || name.ends_with(variable))) {
      columns.push_back(j);
      found.names.insert(found.names.end(), name.empty() ? 0 : 1, name);
    }
  }
  if (columns.empty() || std::ssize(columns) > most_channels) {
    fail("it holds no recording, which needs a line for each of at least ", fewest_points,
         " points, and a column for each of up to ", most_channels, " channels");
  }
  found.channels = std::ssize(columns);
  found.next = [=, rows = std::make_shared<Records>(table.open()),
                has_ended = false](Index count) mutable {
    std::vector<float> values;
    for (Index i = 0; i < count && !has_ended; ++i) {
      const Record* row = (*rows)();
      has_ended = row == nullptr;
      for (const Index j : has_ended ? Indices() : columns) {
        const GridCell cell = (*row)[j];
        if (cell.is_word()) {
          fail("line ", row->line, " has '", cell.text.substr(0, 40), "' in ", table.describe(j),
               "; give it a number");
        }
        values.push_back(
            static_cast<float>(decimal == 0 ? cell.value() : NumberFormat{decimal, true}(cell)));
      }
    }
    return Mat(
        Mat::Map(values.data(), std::ssize(values) / std::ssize(columns), std::ssize(columns)));
  };
  return found;
}

} // namespace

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
