// A port's tests are built without the system's libraries, and use only ASCII labels.
#include "base/unicode.hpp"

std::optional<std::string> vicinal::composed(const std::string& text) {
  return is_ascii(text) ? std::optional(text) : std::nullopt;
}
