// ENVI: a header of text, beside a file that holds nothing but a cube's values.
#include "base/fail.hpp"
#include "io/formats/instruments/binary_file.hpp"
#include "io/formats/instruments/formats.hpp"
#include "io/formats/text.hpp"
#include "vicinal/limits.hpp"

#include <regex>
#include <set>
#include <utility>

namespace vicinal {
namespace envi {
namespace {

bool is_header(std::string_view start) {
  start.remove_prefix(start.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  return trimmed(start.substr(0, start.find_first_of("\r\n"))) == "ENVI";
}

/// Lines of "key = value". A value in braces may go on over more lines.
class Header {
public:
  explicit Header(const fs::path& path) {
    constexpr Index most_bytes = Index{1} << 26;
    LineReader lines(path);
    while (auto line = lines.next()) {
      const std::size_t equals = line->find('=');
      if (equals == std::string::npos || line->starts_with(';')) {
        continue;
      }
      std::string value(trimmed(std::string_view(*line).substr(equals + 1)));
      for (std::optional<std::string> more = value;
           value.starts_with('{') && more->find('}') == std::string::npos; value += " " + *more) {
        more = lines.next();
        if (!more || lines.bytes() > most_bytes) {
          cut_short();
        }
      }
      fields_[lower_case(std::string(trimmed(line->substr(0, equals))))] =
          trimmed(value.starts_with('{') ? value.substr(1, value.find('}') - 1) : value);
    }
  }

  [[nodiscard]] std::string word(const char* key) const {
    return fields_.contains(key) ? lower_case(fields_.at(key)) : "";
  }

  [[nodiscard]] Labels list(const char* key) const {
    return fields_.contains(key) ? split_line(fields_.at(key), ',').texts() : Labels();
  }

  /// None, if the key is absent.
  [[nodiscard]] std::vector<double> numbers(const char* key, Index count) const {
    std::vector<double> found;
    for (const std::string& cell : list(key)) {
      if (!cell.empty()) {
        found.push_back(parse_number(cell).value_or(NAN));
      }
    }
    if (!found.empty() && std::ssize(found) != count) {
      fail("'", key, "' has ", found.size(), " values, and not ", count, "; mend the header");
    }
    return found;
  }

  [[nodiscard]] double number(const char* key, double otherwise) const {
    const std::vector<double> found = numbers(key, 1);
    return found.empty() ? otherwise : found[0];
  }

  [[nodiscard]] Index whole(const char* key, double otherwise = NAN) const {
    const double value = number(key, otherwise);
    if (!(value >= 0 && value <= static_cast<double>(limits::values)) ||
        value != std::floor(value)) {
      fail("the header needs a whole number for '", key, "'");
    }
    return std::lround(value);
  }

private:
  std::map<std::string, std::string> fields_;
};

/// The file of values, which is named as the header is, without ".hdr" or with another ending.
fs::path values_beside(const fs::path& header) {
  for (const char* ending :
       {"", ".img", ".dat", ".raw", ".bsq", ".bil", ".bip", ".bin", ".sli", ".cube", ".hyspex",
        ".envi", ".IMG", ".DAT", ".RAW", ".BSQ", ".BIL", ".BIP"}) {
    if (fs::path path = fs::path(header).replace_extension() += ending;
        path != header && fs::is_regular_file(path)) {
      return path;
    }
  }
  return {};
}

NumberType type_of(const Header& header) {
  static const std::map<Index, NumberType> types{{1, {'u', 1}},  {2, {'i', 2}},  {3, {'i', 4}},
                                                 {4, {'f', 4}},  {5, {'f', 8}},  {12, {'u', 2}},
                                                 {13, {'u', 4}}, {14, {'i', 8}}, {15, {'u', 8}}};
  const Index code = header.whole("data type");
  if (!types.contains(code) || header.whole("file compression", 0) != 0) {
    fail("this ENVI cube is compressed, or of complex numbers, which are not read; save it as "
         "plain real ones");
  }
  return types.at(code);
}

/// Reads a line of pixels at a time, so that memory does not grow with the cube.
struct Cube {
  std::vector<double> operator()(Index pixel) {
    if (const Index y = pixel / width; std::exchange(line_held, y) != y) {
      const bool by_band = interleave == "bsq";
      line.clear();
      for (Index band = 0; band < (by_band ? bands : 1); ++band) {
        const Index first = by_band ? (band * height + y) * width : y * width * bands;
        std::ranges::copy(file.numbers(type.kind, type.width, offset + first * type.width,
                                       by_band ? width : width * bands),
                          std::back_inserter(line));
      }
    }
    const Index x = pixel % width;
    std::vector<double> values;
    for (const Index band : sound_bands) {
      const double value = line[interleave == "bip" ? x * bands + band : band * width + x];
      constexpr double rounding = 1e-5; // a header may give few digits of a large mark
      const bool is_ignored = std::abs(value - ignored) <= rounding * std::abs(ignored);
      values.push_back(is_ignored ? NAN : (value * gains[band] + offsets[band]) / scale);
    }
    return values;
  }

  BinaryFile file;
  NumberType type;
  Index offset;
  Index width;
  Index height;
  Index bands;
  std::string interleave;
  double ignored;
  double scale;
  std::vector<double> gains = {};
  std::vector<double> offsets = {};
  Indices sound_bands = {};
  Index line_held = -1;
  std::vector<double> line = {};
};

Cube cube_of(const Header& header, const fs::path& path) {
  const fs::path values = values_beside(path);
  if (values.empty()) {
    fail<FileError>("the values of this ENVI header are not beside it, as in ",
                    path.stem().string(), ".img");
  }
  Cube cube{BinaryFile(values, header.whole("byte order", 0) == 1),
            type_of(header),
            header.whole("header offset", 0),
            header.whole("samples"),
            header.whole("lines"),
            header.whole("bands"),
            header.word("interleave"),
            header.number("data ignore value", NAN),
            header.number("reflectance scale factor", 1)};
  if (header.word("file type") == "envi spectral library") { // a spectrum on each line
    cube.bands = std::exchange(cube.width, 1);
    cube.interleave = "bip";
  }
  if (!std::set<std::string>{"bsq", "bil", "bip"}.contains(cube.interleave) || !(cube.scale > 0)) {
    fail("the header needs an 'interleave' of bsq, bil or bip, and a scale factor above 0");
  }
  const Index size = checked_size({cube.height, cube.width, cube.bands}, "the cube");
  const Index spare = (cube.file.size() - cube.offset) / cube.type.width - size;
  if (size == 0 || spare < 0 || spare >= size / std::max({cube.width, cube.height, cube.bands})) {
    fail(values.filename().string(), " does not hold the ", cube.width, " x ", cube.height, " x ",
         cube.bands, " values that its header names; one of them is cut short or damaged");
  }
  cube.gains = header.numbers("data gain values", cube.bands);
  cube.gains.resize(cube.bands, 1);
  cube.offsets = header.numbers("data offset values", cube.bands);
  cube.offsets.resize(cube.bands);
  return cube;
}

/// The bands' places and their unit. Some writers put them in names such as "Band 1 (400 nm)".
std::pair<Axis, std::string> wavelengths_of(const Header& header, Index bands) {
  static const std::regex place(R"((\d+\.?\d*) ?(nanomet|micromet|nm|um))", std::regex::icase);
  std::pair found(header.numbers("wavelength", bands), header.word("wavelength units"));
  for (const std::string& name : found.first.empty() ? header.list("band names") : Labels()) {
    if (std::smatch match; name.size() < 200 && std::regex_search(name, match, place)) {
      found.first.push_back(parse_number(match.str(1)).value_or(NAN));
      found.second = match.str(2);
    }
  }
  return std::ssize(found.first) == bands ? found : decltype(found)();
}

/// The USGS's libraries begin with records of their wavelengths and band widths.
void name_library(Spectra& spectra, const Labels& names) {
  static const std::regex of_bands(R"(\b(wavelengths?|bandpass|resolution)\b)", std::regex::icase);
  Indices kept = all_indices(spectra.count);
  std::erase_if(kept, [&](Index k) {
    const bool is_spectrum = !std::regex_search(names[k].substr(0, 200), of_bands);
    spectra.skipped.resize(spectra.skipped.size() + (is_spectrum ? 0 : 1), {"record", names[k]});
    return !is_spectrum;
  });
  spectra.names = take(names, kept);
  spectra.count = std::ssize(kept);
  spectra.values = [kept, all = spectra.values](Index k) { return all(kept[k]); };
}

std::vector<Spectra> read(const fs::path& path, const std::string& /*variable*/) {
  const Header header(path);
  Cube cube = cube_of(header, path);
  const Axis numbered = cube.file.even_axis(1, static_cast<double>(cube.bands), cube.bands, 1);
  const auto [axis, unit] = wavelengths_of(header, cube.bands);
  const std::vector<double> is_sound = header.numbers("bbl", cube.bands);
  cube.sound_bands = all_indices(cube.bands);
  const auto unsound = std::erase_if(
      cube.sound_bands, [&](Index band) { return !is_sound.empty() && is_sound[band] == 0; });
  Spectra spectra{take(axis.empty() ? numbered : axis, cube.sound_bands), cube.width * cube.height,
                  cube, unit,
                  header.word("reflectance scale factor").empty() ? "" : "reflectance, 0 to 1"};
  spectra.has_places = !axis.empty();
  if (const Labels names = header.list("spectra names"); std::ssize(names) == spectra.count) {
    name_library(spectra, names);
  }
  if (header.word("file type") != "envi spectral library") {
    spectra.place = [width = cube.width](Index k) {
      const Index y = k / width;
      return Place{static_cast<double>(k % width), static_cast<double>(y)};
    };
  }
  if (unsound > 0) {
    spectra.skipped.emplace_back("list", concat(unsound, " bands that the header calls bad"));
  }
  return {spectra};
}

} // namespace
} // namespace envi

std::optional<fs::path> envi_header_of(const fs::path& path) {
  for (const char* ending : {".hdr", ".HDR"}) {
    for (const fs::path& header :
         {fs::path(path) += ending, fs::path(path).replace_extension(ending)}) {
      if (std::error_code absent; fs::is_regular_file(header, absent) &&
                                  envi::values_beside(header) == path &&
                                  envi::is_header(ByteSource(header).read(16))) {
        return header;
      }
    }
  }
  return {};
}

const SpectrumFormat envi_format{
    [](std::string_view start, const fs::path&) { return envi::is_header(start); }, envi::read};

} // namespace vicinal
