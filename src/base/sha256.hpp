#pragma once

#include <array>
#include <string>

namespace vicinal {

using Digest = std::array<unsigned char, 32>;
/// Left to a library, as the decoders are: formats/decoders.hpp.
Digest sha256_digest(std::string_view bytes);

/// In hexadecimal.
inline std::string sha256(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned byte : sha256_digest(bytes)) {
    text.append({digits[byte / 16], digits[byte % 16]});
  }
  return text;
}

} // namespace vicinal
