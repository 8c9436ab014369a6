#pragma once

#include "vicinal/error.hpp"

#include <sstream>
#include <string>

namespace vicinal {

template <class... Parts> std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

template <class Kind = Error, class... Parts> [[noreturn]] void fail(const Parts&... parts) {
  throw Kind(concat(parts...));
}

/// "a, b, c", cut short after `most` items.
template <class Items> std::string listed(const Items& items, std::size_t most = 30) {
  std::string text;
  std::size_t count = 0;
  for (const auto& item : items) {
    if (count == most) {
      return text + ", ...";
    }
    text += concat(count++ == 0 ? "" : ", ", item);
  }
  return text;
}

} // namespace vicinal
