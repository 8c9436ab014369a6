// Unicode and hashes, through utf8proc and OpenSSL.
#include "base/sha256.hpp"
#include "base/unicode.hpp"

#include <memory>
#include <openssl/sha.h>
#include <utf8proc.h>

namespace vicinal {

std::optional<std::string> composed(const std::string& text) {
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &result,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE |
                                     UTF8PROC_COMPOSE)); // NOLINT(*EnumCastOutOfRange)
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> held(result, std::free);
  return size < 0 ? std::nullopt : std::optional(std::string(result, result + size));
}

Digest sha256_digest(std::string_view bytes) {
  Digest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return digest;
}

} // namespace vicinal
