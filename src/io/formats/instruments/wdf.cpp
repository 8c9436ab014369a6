// Renishaw's WDF: blocks in a row, each with a name of four letters.
#include "base/fail.hpp"
#include "io/formats/instruments/binary_file.hpp"
#include "io/formats/instruments/formats.hpp"

namespace vicinal {
namespace wdf {
namespace {

constexpr Index head_size = 16;

/// By name, the offset and size of what each holds.
std::map<std::string, std::pair<Index, Index>> blocks_of(const BinaryFile& file) {
  constexpr int most = 100'000;
  std::map<std::string, std::pair<Index, Index>> blocks;
  for (Index at = 0, count = 0; at < file.size() && count < most; ++count) {
    const Index size = file.whole(at + 8, 8) - head_size;
    file.require(at + head_size, size);
    blocks.emplace(file.bytes(at, 4), std::pair(at + head_size, size));
    at += head_size + size;
  }
  return blocks;
}

/// The block of origins has a list for each of x, y, the time and more, with room for `capacity`.
std::function<Place(Index)> places_in(const BinaryFile& file, Index origins, Index capacity) {
  constexpr Index list_head_size = 24;
  constexpr Index type_bits = 0xFFFF;
  constexpr Index of_x = 3;
  constexpr Index of_y = 4;
  const Index stride = list_head_size + 8 * capacity;
  const Index count = file.whole(origins, 4);
  file.require(origins + 4, count, stride);
  std::map<Index, Index> lists;
  for (Index list = origins + 4; list < origins + 4 + count * stride; list += stride) {
    lists.emplace(file.whole(list, 4) & type_bits, list + list_head_size);
  }
  if (!lists.contains(of_x) || !lists.contains(of_y)) {
    return {};
  }
  return [file, x = lists[of_x], y = lists[of_y]](Index k) {
    return Place{file.real(x + 8 * k, 8), file.real(y + 8 * k, 8)};
  };
}

std::vector<Spectra> read(const fs::path& path, const std::string& /*variable*/) {
  const BinaryFile file(path);
  const Index points = file.whole(60, 4);
  const Index capacity = file.whole(64, 8);
  const Index count = file.whole(72, 8); // fewer, if the scan was stopped
  if (file.whole(84, 4) > 1) {
    fail("this WDF file holds pictures of the detector, which are not read", export_advice);
  }
  auto blocks = blocks_of(file);
  const auto [axis, axis_size] = blocks["XLST"];
  const auto [values, size] = blocks["DATA"];
  constexpr Index axis_head_size = 8;
  if (points < 1 || count > capacity || count > size / (4 * points) ||
      axis_size != axis_head_size + 4 * points) {
    cut_short();
  }
  Spectra spectra{file.numbers('f', 4, axis + axis_head_size, points), count,
                  [file, points, first = values](Index k) {
                    return file.numbers('f', 4, first + 4 * points * k, points);
                  },
                  heading_of({{1, "Raman shift"}, {2, "cm-1"}, {3, "nm"}, {4, "eV"}, {5, "um"}},
                             file.whole(axis + 4, 4))};
  if (capacity > 1 && blocks.contains("ORGN")) {
    spectra.place = places_in(file, blocks["ORGN"].first, capacity);
  }
  if (count < capacity) {
    spectra.skipped.emplace_back("rest",
                                 concat(capacity - count, " places that the scan did not reach"));
  }
  return {spectra};
}

} // namespace
} // namespace wdf

const SpectrumFormat wdf_format{[](std::string_view start, const fs::path&) {
                                  return start.starts_with("WDF1") &&
                                         start.find('\0') != std::string_view::npos;
                                },
                                wdf::read};

} // namespace vicinal
