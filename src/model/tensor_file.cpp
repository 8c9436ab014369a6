#include "model/tensor_file.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/reach.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <utility>

static_assert(std::endian::native == std::endian::little, "model files are little-endian");

namespace vicinal {
namespace {

constexpr std::string_view header_start = R"({"__metadata__":)";

/// The CRC-32 of zlib and PNG, here because the core links nothing but BLAS.
class Crc32 {
public:
  /// Takes eight bytes at a step, with a table for each place, which is several times as fast.
  void add(const void* bytes, std::size_t size) {
    static constexpr auto tables = [] {
      std::array<std::array<std::uint32_t, 256>, 8> all{};
      for (std::uint32_t i = 0; i < all[0].size(); ++i) {
        for (std::uint32_t entry = i; auto& table : all) {
          for (int bit = 0; bit < 8; ++bit) {
            entry = (entry >> 1U) ^ ((entry & 1U) * 0xEDB88320U);
          }
          table[i] = entry;
        }
      }
      return all;
    }();
    std::uint32_t crc = ~value;
    std::span rest(static_cast<const std::uint8_t*>(bytes), size);
    for (std::uint64_t word = 0; rest.size() >= sizeof word; rest = rest.subspan(sizeof word)) {
      std::memcpy(&word, rest.data(), sizeof word);
      word ^= std::exchange(crc, 0);
#pragma GCC unroll 8
      for (std::size_t k = 0; k < tables.size(); ++k) {
        crc ^= tables[tables.size() - 1 - k][(word >> (8 * k)) & 0xFFU];
      }
    }
    for (const std::uint8_t byte : rest) {
      crc = tables[0][(crc ^ byte) & 0xFFU] ^ (crc >> 8U);
    }
    value = ~crc;
  }

  std::uint32_t value = 0;
};

bool starts_like_model(std::istream& stream) {
  std::array<char, 8 + header_start.size()> start{};
  stream.read(start.data(), start.size());
  return stream && std::string_view(&start[8], header_start.size()) == header_start;
}

[[noreturn]] void damaged(std::string_view how) {
  fail("the model file is damaged (", how, "); restore it from a copy, or train again");
}

} // namespace

void write_tensor_file(std::ostream& stream, const TensorFile& file) {
  nlohmann::ordered_json header{{"__metadata__", file.metadata}};
  Index offset = 0;
  const auto declare = [&](const std::string& name, const char* type, const Indices& shape,
                           Index size) {
    header[name] = {
        {"dtype", type}, {"shape", shape}, {"data_offsets", {offset, offset + 4 * size}}};
    offset += 4 * size;
  };
  for (const auto& [name, values] : file.state.arrays()) {
    declare(name, "F32", {values->rows(), values->cols()}, values->size());
  }
  declare("checksum", "U32", {1}, 1);
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');

  Crc32 crc;
  const auto put = [&](const void* bytes, std::size_t size) {
    check_stop();
    stream.write(static_cast<const char*>(bytes), static_cast<std::streamsize>(size));
    crc.add(bytes, size);
  };
  const std::uint64_t length = text.size();
  put(&length, sizeof length);
  put(text.data(), text.size());
  for (const auto& entry : file.state.arrays()) {
    put(entry.second->data(), sizeof(float) * entry.second->size());
  }
  const std::uint32_t checksum = crc.value;
  put(&checksum, sizeof checksum);
}

TensorFile read_tensor_file(std::istream& stream) {
  const auto start = stream.tellg();
  auto left = static_cast<std::uint64_t>(stream.seekg(0, std::ios::end).tellg() - start);
  if (!starts_like_model(stream.seekg(start))) {
    fail("this is not a Vicinal model file, or its start is damaged");
  }
  stream.seekg(start);

  Crc32 crc;
  const auto get = [&](void* bytes, std::uint64_t size) {
    if (size > left ||
        !stream.read(static_cast<char*>(bytes), static_cast<std::streamsize>(size))) {
      damaged("it is cut short");
    }
    left -= size;
    crc.add(bytes, size);
  };
  std::uint64_t length = 0;
  get(&length, sizeof length);
  std::string text(std::min(length, left), ' ');
  get(text.data(), length);

  TensorFile file;
  try {
    const auto header = nlohmann::json::parse(text);
    header.at("__metadata__").get_to(file.metadata);
    for (const auto& [name, tensor] : header.items()) { // in order of name, as written
      if (name == "__metadata__" || name == "checksum") {
        continue;
      }
      const auto [rows, cols] = tensor.at("shape").get<std::array<std::uint32_t, 2>>();
      if (std::uint64_t{rows} * cols > left / sizeof(float)) {
        damaged("it is cut short");
      }
      Mat values(Index{rows}, Index{cols});
      get(values.data(), sizeof(float) * values.size());
      file.state.put(name, std::move(values));
    }
  } catch (const nlohmann::json::exception&) {
    damaged("its header cannot be read");
  }
  const std::uint32_t expected = crc.value;
  std::uint32_t checksum = 0;
  get(&checksum, sizeof checksum);
  if (checksum != expected || left != 0) {
    damaged("its checksum does not match");
  }
  return file;
}

bool looks_like_model(const std::filesystem::path& path) {
  std::ifstream stream(within_reach(path), std::ios::binary);
  return starts_like_model(stream);
}

} // namespace vicinal
