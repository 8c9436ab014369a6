// PerkinElmer's SP: blocks within a block. Each has an id and a size, and its value follows a type.
#include "base/fail.hpp"
#include "io/formats/instruments/binary_file.hpp"
#include "io/formats/instruments/formats.hpp"

namespace vicinal {
namespace perkin_elmer {
namespace {

enum Id : std::uint16_t {
  data_set = 120,
  range_id = 35698,
  step_id = 35700,
  points_id = 35701,
  axis_unit_id = 35703,
  value_unit_id = 35704,
  values_id = 35708
};

constexpr Index type_size = 2;

/// By id, the offset and size of each block that lies in this part of the file.
std::map<Index, std::pair<Index, Index>> blocks_in(const BinaryFile& file, Index offset,
                                                   Index size) {
  constexpr Index head_size = 6;
  constexpr int most = 10'000;
  std::map<Index, std::pair<Index, Index>> blocks;
  for (Index at = offset, count = 0; at + head_size <= offset + size && count < most; ++count) {
    const Index own = file.whole(at + 2, 4);
    file.require(at + head_size, own);
    blocks.emplace(file.whole(at, 2), std::pair(at + head_size, own));
    at += head_size + own;
  }
  return blocks;
}

std::vector<Spectra> read(const fs::path& path, const std::string& /*variable*/) {
  constexpr Index header_size = 44;
  const BinaryFile file(path);
  if (!file.text(4, header_size - 4).starts_with("2D constant interval")) {
    fail("this PerkinElmer file is an image, or another kind that is not read", export_advice);
  }
  const auto [first, size] = blocks_in(file, header_size, file.size() - header_size)[data_set];
  const auto members = blocks_in(file, first, size);
  const auto at = [&](Id id) {
    if (!members.contains(id)) {
      cut_short();
    }
    return members.at(id).first + type_size;
  };
  const auto text = [&](Id id) {
    return members.contains(id) ? file.text(at(id) + 2, file.whole(at(id), 2)) : "";
  };

  const Index points = file.whole(at(points_id), 4);
  const std::vector<double> ends = file.numbers('f', 8, at(range_id), 2);
  const double steps = std::abs((ends[1] - ends[0]) / file.real(at(step_id), 8));
  if (file.whole(at(values_id), 4) != 8 * points ||
      !(std::abs(steps + 1 - static_cast<double>(points)) < 1)) {
    cut_short();
  }
  const std::string unit = text(value_unit_id);
  return {Spectra::of({file.even_axis(ends[0], ends[1], points, 8),
                       file.numbers('f', 8, at(values_id) + 4, points), text(axis_unit_id),
                       unit == "A" ? "absorbance" : unit})};
}

} // namespace
} // namespace perkin_elmer

const SpectrumFormat perkin_elmer_format{[](std::string_view start, const fs::path&) {
                                           return start.starts_with("PEPE") &&
                                                  start.find('\0') != std::string_view::npos;
                                         },
                                         perkin_elmer::read};

} // namespace vicinal
