#pragma once

#include <algorithm>
#include <optional>
#include <string>

namespace vicinal {

/// The text in normal form C; nothing if it is not UTF-8. One of the decoders:
/// formats/decoders.hpp.
std::optional<std::string> composed(const std::string& text);

inline bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}
inline bool is_utf8(const std::string& text) { return is_ascii(text) || composed(text); }

/// With plain blanks for those that do not break, which look the same.
inline std::string with_plain_blanks(std::string text) {
  for (const std::string_view blank : {"\xC2\xA0", "\xE2\x80\xAF"}) {
    for (std::size_t at = 0; (at = text.find(blank, at)) != std::string::npos;) {
      text.replace(at, blank.size(), " ");
    }
  }
  return text;
}

/// Two labels or names are the same if these are.
inline std::string comparable(const std::string& text) {
  return is_ascii(text) ? text : with_plain_blanks(composed(text).value_or(text));
}

} // namespace vicinal
