#include "system/mat_objects.hpp"

#include "base/memory.hpp"
#include "io/formats/files.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <matio.h>
#include <zlib.h>

namespace vicinal {
namespace {

constexpr std::size_t mat_header_size = 128;

/// A file is a list of elements, each a tag and its contents. A matrix holds further elements.
class MatRewriter {
public:
  explicit MatRewriter(bool is_big_endian) : is_big_endian_(is_big_endian) {}

  std::string variables(std::string_view rest) {
    std::string all;
    while (rest.size() >= 8) {
      const Element element = take(rest);
      if (element.type == MAT_T_COMPRESSED) {
        const std::string plain = inflated(element.contents);
        std::string_view inner = plain;
        all += rewritten(take(inner), 0);
      } else {
        all += rewritten(element, 0);
      }
    }
    return all;
  }

  bool has_changed = false;

private:
  struct Element {
    std::uint32_t type;
    std::string_view contents;
    std::string_view whole;
  };

  [[nodiscard]] std::uint32_t ordered(std::uint32_t word) const {
    return is_big_endian_ ? __builtin_bswap32(word) : word;
  }
  [[nodiscard]] std::uint32_t word_at(std::string_view bytes, std::size_t at) const {
    std::uint32_t word = 0;
    if (bytes.size() < at + sizeof word) {
      cut_short();
    }
    std::memcpy(&word, bytes.data() + at, sizeof word);
    return ordered(word);
  }
  [[nodiscard]] std::string tag(std::uint32_t first, std::size_t second) const {
    const std::array words{ordered(first), ordered(static_cast<std::uint32_t>(second))};
    return {reinterpret_cast<const char*>(words.data()), sizeof words};
  }

  Element take(std::string_view& rest) const {
    const std::uint32_t first = word_at(rest, 0);
    const bool is_small = first > 0xFFFF; // its size and contents are within its tag
    const std::size_t size = is_small ? 0 : word_at(rest, 4);
    const std::size_t padded = first == MAT_T_COMPRESSED ? size : (size + 7) / 8 * 8;
    if (rest.size() < 8 + size) {
      cut_short();
    }
    const Element element{first & 0xFFFFU, rest.substr(8, size), rest.substr(0, 8 + padded)};
    rest.remove_prefix(element.whole.size());
    return element;
  }

  /// An element's tag tells how large it is.
  [[nodiscard]] std::string inflated(std::string_view packed) const {
    const auto unpack = [&](std::size_t size) {
      std::string plain(size, '\0');
      uLongf length = size;
      uncompress(reinterpret_cast<Bytef*>(plain.data()), &length,
                 reinterpret_cast<const Bytef*>(packed.data()), packed.size());
      return plain.erase(length);
    };
    constexpr std::size_t best_ratio = 1032;
    const std::size_t size =
        std::min<std::size_t>(word_at(unpack(8), 4), best_ratio * packed.size());
    require_memory(4 * static_cast<double>(size), "the MAT file",
                   "save only the variables that you need");
    return unpack(8 + size);
  }

  std::string rewritten(const Element& element, int depth) {
    constexpr int deepest = 32;
    if (element.type != MAT_T_MATRIX || element.contents.empty() || depth > deepest) {
      return std::string(element.whole);
    }
    std::string_view rest = element.contents;
    const std::uint32_t flags = word_at(take(rest).contents, 0);
    const std::uint32_t kind = flags & 0xFFU;
    if (kind == MAT_C_OPAQUE || kind == MAT_C_FUNCTION) {
      return std::string(element.whole);
    }
    const std::uint32_t spare = word_at(element.contents, 12);
    std::string body = tag(MAT_T_UINT32, 8) +
                       tag(kind == MAT_C_OBJECT ? flags - kind + MAT_C_STRUCT : flags, spare);
    body += take(rest).whole; // the shape
    const std::string_view name = take(rest).whole;
    const std::string nameless = tag(MAT_T_INT8, 0);
    has_changed = has_changed || kind == MAT_C_OBJECT || (depth > 0 && name != nameless);
    body += depth > 0 ? nameless : name;
    if (kind == MAT_C_OBJECT) {
      take(rest); // the name of its class
    }
    while (kind <= MAT_C_OBJECT && !rest.empty()) {
      body += rewritten(take(rest), depth + 1);
    }
    body += rest;
    return tag(MAT_T_MATRIX, body.size()) + body;
  }

  bool is_big_endian_;
};

} // namespace

std::optional<std::string> with_plain_structs(std::string_view file) {
  const std::string_view header = file.substr(0, mat_header_size);
  MatRewriter rewriter(header.ends_with("MI"));
  std::string plain = std::string(header) + rewriter.variables(file.substr(header.size()));
  return rewriter.has_changed ? std::optional(std::move(plain)) : std::nullopt;
}

} // namespace vicinal
