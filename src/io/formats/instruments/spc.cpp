// Galactic's SPC: a header, perhaps an axis, and then each spectrum under a header of its own.
#include "base/fail.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/instruments/binary_file.hpp"
#include "io/formats/instruments/formats.hpp"
#include "io/formats/picture.hpp"

#include <bit>

namespace vicinal {
namespace spc {
namespace {

enum Version : std::uint8_t { little_endian = 0x4B, big_endian = 0x4C, old = 0x4D };
enum Flag : std::uint8_t {
  has_short_values = 0x01,
  has_several = 0x04,
  has_own_headings = 0x20,
  has_axis_for_each = 0x40,
  has_axis = 0x80
};

constexpr Index subheader_size = 32;
constexpr Index of_reals = -128; // as an exponent
constexpr Index of_masses = 9;   // as a type of axis

struct Header {
  [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }
  [[nodiscard]] Index width() const {
    return has(has_short_values) && exponent != of_reals ? 2 : 4;
  }

  Index flags;
  bool is_old;
  Index exponent;
  Index points;
  double first;
  double last;
  Index count;
  Index axis_type;
  Index value_type;
  /// The bytes of the header, and of all that lies before the log.
  Index size;
  Index end;
  /// The offset of the headings that the user typed.
  Index headings;
};

Header new_header(const BinaryFile& file) {
  const Index flags = file.whole(0, 1);
  const Index log = file.whole(248, 4);
  return {.flags = flags,
          .is_old = false,
          .exponent = file.whole(3, 1, 'i'),
          .points = file.whole(4, 4),
          .first = file.real(8, 8),
          .last = file.real(16, 8),
          .count = (flags & has_several) != 0 ? file.whole(24, 4) : 1,
          .axis_type = file.whole(28, 1),
          .value_type = file.whole(29, 1),
          .size = 512,
          .end = log > 0 ? log : file.size(),
          .headings = 218};
}

Header old_header(const BinaryFile& file) {
  const double points = file.real(4, 4);
  if (!(points >= 1 && points <= static_cast<double>(file.size()))) {
    cut_short();
  }
  Header header{.flags = file.whole(0, 1),
                .is_old = true,
                .exponent = file.whole(2, 1, 'i'),
                .points = std::lround(points),
                .first = file.real(8, 4),
                .last = file.real(12, 4),
                .count = 1,
                .axis_type = file.whole(16, 1),
                .value_type = file.whole(17, 1),
                .size = 224,
                .end = file.size(),
                .headings = 194};
  if (header.has(has_several)) {
    header.count = (file.size() - header.size) / (subheader_size + header.points * header.width());
  }
  return header;
}

/// Whole numbers are fractions of 2 to the exponent.
std::vector<double> values_at(const BinaryFile& file, const Header& header, Index subheader,
                              Index values_offset, Index points) {
  const bool has_own = header.has(has_several) && header.exponent != of_reals;
  const Index exponent = has_own ? file.whole(subheader + 1, 1, 'i') : header.exponent;
  const Index width = header.width();
  if (exponent == of_reals && width == 4) {
    return file.numbers('f', width, values_offset, points);
  }
  std::vector<double> values = file.numbers('i', width, values_offset, points);
  for (double& value : values) {
    if (header.is_old && width == 4) { // its halves are the other way round
      value = static_cast<std::int32_t>(
          std::rotl(static_cast<std::uint32_t>(static_cast<Index>(value)), 16));
    }
    value = std::ldexp(value, static_cast<int>(exponent - 8 * width));
  }
  return values;
}

void add_headings(Spectra& spectra, const BinaryFile& file, const Header& header) {
  spectra.axis_heading = heading_of({{1, "cm-1"},
                                     {2, "um"},
                                     {3, "nm"},
                                     {of_masses, "m/z"},
                                     {10, "ppm"},
                                     {13, "Raman shift"},
                                     {14, "eV"}},
                                    header.axis_type);
  spectra.value_heading = heading_of({{1, "interferogram"},
                                      {2, "absorbance"},
                                      {3, "Kubelka-Munk"},
                                      {10, "log(1/R)"},
                                      {128, "transmittance"},
                                      {129, "reflectance"},
                                      {130, "single beam"}},
                                     header.value_type);
  if (header.has(has_own_headings)) {
    constexpr Index room = 30;
    const std::string axis = file.text(header.headings, room);
    const Index used = std::min(std::ssize(axis) + 1, room);
    const std::string values = file.text(header.headings + used, room - used);
    spectra.axis_heading = axis.empty() ? spectra.axis_heading : axis;
    spectra.value_heading = values.empty() ? spectra.value_heading : values;
  }
}

std::vector<Spectra> on_own_axes(const BinaryFile& file, const Header& header) {
  if (header.axis_type == of_masses) {
    fail(list_of_peaks);
  }
  file.require(header.size, header.count, subheader_size);
  const Index directory = header.points;
  std::vector<Spectra> all;
  for (Index k = 0, offset = header.size; k < header.count; ++k) {
    constexpr Index entry_size = 12;
    if (directory > 0 && header.has(has_several) &&
        file.whole(directory + k * entry_size, 4) != offset) {
      fail("the spectra of this SPC file are out of order", export_advice);
    }
    const Index subheader = offset;
    const Index points = file.whole(subheader + 16, 4);
    const Index values = subheader + subheader_size + 4 * points;
    all.push_back(Spectra::of({file.numbers('f', 4, offset + subheader_size, points),
                               values_at(file, header, subheader, values, points)}));
    offset = values + points * header.width();
  }
  return all;
}

Spectra on_one_axis(const BinaryFile& file, const Header& header) {
  constexpr Index most_padding = 1024;
  const Index points = header.points;
  const Index first = header.size + (header.has(has_axis) ? 4 * points : 0);
  const Index stride = subheader_size + points * header.width();
  file.require(first, header.count, stride);
  // Where the header says where the log begins, any space may lie before that.
  if (const Index rest = header.end - first - header.count * stride;
      rest < 0 || (rest > most_padding && header.end >= file.size())) {
    cut_short();
  }
  return {header.has(has_axis) ? file.numbers('f', 4, header.size, points)
                               : file.even_axis(header.first, header.last, points, header.width()),
          header.count, [=](Index k) {
            return values_at(file, header, first + k * stride, first + k * stride + subheader_size,
                             points);
          }};
}

/// SPC has no signature but its version byte, which a ZIP or BMP file can have too.
bool is_mine(std::string_view start, const fs::path& /*path*/) {
  constexpr std::size_t header_size = 32;
  constexpr char last_technique = 14;
  return start.size() >= header_size && start[1] >= little_endian && start[1] <= old &&
         (start[1] == old ? start[3] == 0 || start[3] == '\xFF'
                          : start[2] >= 0 && start[2] <= last_technique) &&
         start.substr(0, header_size).find('\0') != std::string_view::npos && !is_zip(start) &&
         picture_format(start).empty();
}

std::vector<Spectra> read(const fs::path& path, const std::string& /*variable*/) {
  const Index version = BinaryFile(path).whole(1, 1);
  const BinaryFile file(path, version == big_endian);
  const Header header = version == old ? old_header(file) : new_header(file);
  std::vector<Spectra> all = header.has(has_axis_for_each) ? on_own_axes(file, header)
                                                           : std::vector{on_one_axis(file, header)};
  for (Spectra& spectra : all) {
    add_headings(spectra, file, header);
  }
  return all;
}

} // namespace
} // namespace spc

const SpectrumFormat spc_format{spc::is_mine, spc::read};

} // namespace vicinal
