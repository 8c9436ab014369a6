// Thermo's OMNIC: a directory of records. An SPA file has one spectrum, and an SPG file several.
#include "base/fail.hpp"
#include "io/formats/instruments/binary_file.hpp"
#include "io/formats/instruments/formats.hpp"

namespace vicinal {
namespace omnic {
namespace {

enum Key : std::uint8_t { header_key = 2, values_key = 3, title_key = 107 };

Spectra spectrum_at(const BinaryFile& file, Index header, Index values, Index size) {
  const Index points = file.whole(header + 4, 4);
  if (4 * points != size) {
    cut_short();
  }
  return {file.even_axis(file.real(header + 16, 4), file.real(header + 20, 4), points, 4), 1,
          [=](Index) { return file.numbers('f', 4, values, points); },
          heading_of({{1, "cm-1"}, {3, "nm"}, {4, "um"}, {32, "Raman shift"}},
                     file.whole(header + 8, 1)),
          heading_of({{11, "reflectance"},
                      {12, "log(1/R)"},
                      {15, "single beam"},
                      {16, "transmittance"},
                      {17, "absorbance"},
                      {20, "Kubelka-Munk"},
                      {21, "reflectance"},
                      {22, "interferogram"}},
                     file.whole(header + 12, 1))};
}

std::vector<Spectra> read(const fs::path& path, const std::string& /*variable*/) {
  constexpr Index directory = 304;
  constexpr Index entry_size = 16;
  const BinaryFile file(path);
  const Index count = file.whole(294, 2);
  file.require(directory, count, entry_size);
  Indices headers;
  std::vector<std::pair<Index, Index>> values;
  Indices times;
  Index total = 0;
  for (Index entry = directory; entry < directory + count * entry_size; entry += entry_size) {
    const Index offset = file.whole(entry + 2, 4);
    const Index size = file.whole(entry + 6, 4);
    if (const Index key = file.whole(entry, 1); key == header_key) {
      headers.push_back(offset);
    } else if (key == values_key) {
      values.emplace_back(offset, size);
      file.require(0, total += size);
    } else if (constexpr Index title_size = 256; key == title_key) {
      times.push_back(file.whole(offset + title_size, 4));
    }
    file.require(offset, size);
  }
  if (headers.size() != values.size()) {
    cut_short();
  }
  std::vector<Spectra> all;
  all.reserve(values.size());
  Indices order = all_indices(std::ssize(values));
  times.resize(values.size());
  std::ranges::stable_sort(order, {}, [&](Index k) { return times[k]; }); // as they were measured
  for (const Index k : order) {
    all.push_back(spectrum_at(file, headers[k], values[k].first, values[k].second));
  }
  return all;
}

} // namespace
} // namespace omnic

const SpectrumFormat omnic_format{
    [](std::string_view start, const fs::path&) { return start.starts_with("Spectral Data File"); },
    omnic::read};

} // namespace vicinal
