// Bruker's OPUS: a directory of blocks. Each block of values has another, of its parameters.
#include "base/fail.hpp"
#include "base/message.hpp"
#include "io/formats/instruments/binary_file.hpp"
#include "io/formats/instruments/formats.hpp"

namespace vicinal {
namespace opus {
namespace {

/// The fields of a block's type.
constexpr Index part_bits = 0x3;
constexpr Index role_bits = 0xC;
constexpr Index parameter_bits = 0x3F0;
constexpr Index content_bits = 0x1F << 10;
constexpr Index second_channel = 0x20 << 10;
constexpr Index derivative_bits = 0x3 << 17;
constexpr Index extension_bits = 0x7 << 19;
constexpr Index as_measured = Index{1} << 30;

constexpr Index of_reference = 0x8;
constexpr Index of_parameters = 0x10;
constexpr Index of_series = 2 << 19;

struct Content {
  const char* name;
  /// As the maker's software shows it.
  const char* code;
  bool is_result;
};

const std::map<Index, Content> contents{
    {1, {"single channel", "Sc", false}}, {2, {"interferogram", "Ig", false}},
    {3, {"phase", "Ph", false}},          {4, {"absorbance", "AB", true}},
    {5, {"transmittance", "TR", true}},   {6, {"Kubelka-Munk", "KM", true}},
    {10, {"Raman", "Raman", true}},       {11, {"emission", "Emission", true}},
    {12, {"reflectance", "Refl", true}},  {14, {"power", "Pw", false}},
    {15, {"log(1/R)", "lgRefl", true}},   {16, {"ATR absorbance", "ATR", true}},
    {17, {"photoacoustic", "PAS", true}}};

struct Block {
  [[nodiscard]] const Content& content() const { return contents.at((type & content_bits) >> 10); }
  [[nodiscard]] bool has_values() const {
    return (type & part_bits) != 0 && (type & (parameter_bits | extension_bits)) == 0 &&
           contents.contains((type & content_bits) >> 10);
  }
  [[nodiscard]] bool is_series() const {
    return (type & extension_bits) == of_series &&
           Block{type & ~extension_bits, size, offset}.has_values();
  }
  [[nodiscard]] bool is_reference() const { return (type & role_bits) == of_reference; }
  [[nodiscard]] bool is_result() const { return content().is_result && !is_reference(); }

  [[nodiscard]] std::string code() const {
    return concat(content().code, is_result() ? "" : is_reference() ? "Rf" : "Sm");
  }
  [[nodiscard]] std::string name() const {
    return concat(is_result()      ? ""
                  : is_reference() ? "reference "
                                   : "sample ",
                  content().name, (type & derivative_bits) != 0 ? " derivative" : "",
                  (type & second_channel) != 0 ? " 2" : "");
  }
  /// A result comes before the sample's own signal, and one that was worked on before its original.
  [[nodiscard]] auto rank() const {
    return std::tuple(is_result(), (type & (derivative_bits | second_channel)) == 0,
                      code() == "ScSm", (type & as_measured) == 0, offset);
  }

  Index type;
  Index size;
  Index offset;
};

std::vector<Block> directory_of(const BinaryFile& file) {
  constexpr Index entry_size = 12;
  const std::vector<double> entries =
      file.numbers('u', 4, file.whole(12, 4), entry_size / 4 * file.whole(20, 4));
  std::vector<Block> blocks;
  for (auto entry = entries.begin(); entry != entries.end(); entry += entry_size / 4) {
    blocks.push_back({std::lround(entry[0]), 4 * std::lround(entry[1]), std::lround(entry[2])});
    file.require(blocks.back().offset, blocks.back().size);
  }
  return blocks;
}

/// Each has a key of three letters, a type, a size in pairs of bytes, and its value.
class Parameters {
public:
  Parameters(const BinaryFile& file, const Block& block) : file_(file) {
    constexpr Index head_size = 8;
    constexpr Index most = 200;
    for (Index at = block.offset, count = 0;
         at + head_size <= block.offset + block.size && count < most; ++count) {
      const Index size = 2 * file.whole(at + 6, 2);
      places_.emplace(file.text(at, 3), std::pair(at + head_size, size));
      at += head_size + size;
    }
  }

  [[nodiscard]] bool has(const char* key) const { return places_.contains(key); }
  [[nodiscard]] Index whole(const char* key) const { return file_.whole(place(key).first, 4, 'i'); }
  [[nodiscard]] double real(const char* key) const { return file_.real(place(key).first, 8); }
  [[nodiscard]] std::string text(const char* key) const {
    return has(key) ? file_.text(place(key).first, place(key).second) : "";
  }

private:
  [[nodiscard]] std::pair<Index, Index> place(const char* key) const {
    if (!has(key)) {
      cut_short();
    }
    return places_.at(key);
  }

  const BinaryFile& file_;
  std::map<std::string, std::pair<Index, Index>> places_;
};

Spectra spectrum_of(const BinaryFile& file, const Block& block, const Parameters& parameters) {
  constexpr Index of_whole_numbers = 2;
  const Index points = parameters.whole("NPT");
  if (points > block.size / 4) {
    cut_short();
  }
  const bool is_whole = parameters.has("DPF") && parameters.whole("DPF") == of_whole_numbers;
  Trace trace{file.even_axis(parameters.real("FXV"), parameters.real("LXV"), points, 4),
              file.numbers(is_whole ? 'i' : 'f', 4, block.offset, points)};
  RowD::Map(trace.values.data(), points) *= parameters.has("CSF") ? parameters.real("CSF") : 1;
  const std::string unit = parameters.text("DXU");
  trace.axis_heading = unit == "MI"              ? "um"
                       : unit != "WN"            ? ""
                       : block.code() == "Raman" ? "Raman shift"
                                                 : "cm-1";
  trace.value_heading = (block.type & derivative_bits) == 0 ? block.content().name : "";
  return Spectra::of(trace);
}

/// Where several blocks have one type, their parameters come in the same order.
Parameters parameters_of(const BinaryFile& file, const std::vector<Block>& blocks,
                         const Block& values) {
  auto earlier = std::ranges::count_if(blocks, [&](const Block& other) {
    return other.type == values.type && other.offset < values.offset;
  });
  std::vector<Block> in_order = blocks;
  std::ranges::sort(in_order, {}, &Block::offset);
  for (const Block& block : in_order) {
    if (block.type == (values.type | of_parameters) && earlier-- == 0) {
      return {file, block};
    }
  }
  cut_short();
}

std::vector<Spectra> read(const fs::path& path, const std::string& variable) {
  const BinaryFile file(path);
  const std::vector<Block> blocks = directory_of(file);
  if (std::ranges::any_of(blocks, &Block::is_series)) {
    fail("this OPUS file holds a series or a map, which is not read", export_advice);
  }
  std::vector<Block> offered;
  std::ranges::copy_if(blocks, std::back_inserter(offered), &Block::has_values);
  std::ranges::sort(offered, std::greater(), &Block::rank);
  Labels names;
  std::ranges::transform(offered, std::back_inserter(names), &Block::name);
  const auto chosen =
      std::ranges::find_if(offered, [&, wanted = lower_case(variable)](const Block& block) {
        return wanted.empty()
                   ? block.is_result() || block.code() == "ScSm"
                   : wanted == lower_case(block.name()) || wanted == lower_case(block.code());
      });
  if (offered.empty()) {
    fail("this OPUS file has no block of values that is read", export_advice);
  }
  if (chosen == offered.end()) {
    fail("this OPUS file has no ",
         variable.empty() ? "spectrum of a sample" : "block '" + variable + "'", "; give ",
         Hint{"variable"}, " one of ", listed(names));
  }
  Spectra spectra = spectrum_of(file, *chosen, parameters_of(file, blocks, *chosen));
  spectra.choice = "the block '" + chosen->name() + "'";
  names.erase(names.begin() + (chosen - offered.begin()));
  for (const std::string& name : names) {
    spectra.skipped.emplace_back("block", name);
  }
  return {spectra};
}

} // namespace
} // namespace opus

const SpectrumFormat opus_format{
    [](std::string_view start, const fs::path&) { return start.starts_with("\x0A\x0A\xFE\xFE"); },
    opus::read};

} // namespace vicinal
