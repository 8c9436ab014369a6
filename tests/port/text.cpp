// A port to another Unix is tested without the system's libraries, on ASCII labels.
#include "base/fail.hpp"
#include "base/sha256.hpp"
#include "base/unicode.hpp"

namespace vicinal {

std::optional<std::string> composed(const std::string& text) {
  return is_ascii(text) ? std::optional(text) : std::nullopt;
}

Digest sha256_digest(std::string_view /*bytes*/) { fail("this build has no SHA-256"); }

} // namespace vicinal
