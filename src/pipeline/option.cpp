#include "vicinal/option.hpp"

#include "base/fail.hpp"
#include "base/image_shape.hpp"
#include "base/number.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

namespace vicinal {
namespace {

std::optional<double> as_number(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    return read_real(*text);
  }
  if (const auto* whole = std::get_if<int>(&value)) {
    return *whole;
  }
  const auto* real = std::get_if<double>(&value);
  return real != nullptr ? std::optional(*real) : std::nullopt;
}

} // namespace

std::string to_string(const Value& value) {
  if (const auto* flag = std::get_if<bool>(&value)) {
    return *flag ? "true" : "false";
  }
  if (const auto* word = std::get_if<std::string>(&value)) {
    return *word;
  }
  if (const auto* whole = std::get_if<int>(&value)) {
    return std::to_string(*whole);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), *real).ptr};
  }
  return "auto";
}

AnyOption::AnyOption(Type type, std::string key, Value initial, Domain domain, std::string help)
    : type_(type), key_(std::move(key)), value_(std::move(initial)), domain_(std::move(domain)),
      help_(std::move(help)) {}

std::string AnyOption::rule() const {
  if (type_ == Type::boolean) {
    return "true or false";
  }
  if (type_ == Type::word) {
    return domain_.words.empty()
               ? "text"
               : "one of " + listed(domain_.words) + (domain_.sizes ? ", WxH or WxHx3" : "");
  }
  const char* kind = type_ == Type::integer ? "a whole number" : "a number";
  return domain_.high == Domain{}.high ? concat(kind, " from ", domain_.low)
                                       : concat(kind, " from ", domain_.low, " to ", domain_.high);
}

Value AnyOption::checked(const Value& value) const {
  std::string word = to_string(value);
  std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::tolower(c); });
  if (type_ == Type::boolean && (word == "true" || word == "false")) {
    return word == "true";
  }
  if (type_ == Type::word && domain_.words.empty()) {
    return to_string(value);
  }
  if (type_ == Type::word &&
      (std::ranges::count(domain_.words, word) > 0 || (domain_.sizes && parse_image_shape(word)))) {
    return word;
  }
  if (const auto number = as_number(value);
      number && *number >= domain_.low && *number <= domain_.high) {
    if (type_ == Type::real) {
      return *number;
    }
    if (type_ == Type::integer && *number == std::floor(*number)) {
      return static_cast<int>(*number);
    }
  }
  fail<OptionError>(key_, "=", to_string(value), " is not allowed: it must be ", rule());
}

void AnyOption::set(const Value& value) {
  const bool means_unset =
      std::holds_alternative<std::monostate>(value) ||
      (to_string(value) == "auto" && std::ranges::count(domain_.words, "auto") == 0);
  if (!means_unset) {
    value_ = checked(value);
    is_set_ = true;
  }
}

void AnyOption::suggest(const Value& value) {
  if (!is_set_ && !std::holds_alternative<std::monostate>(value)) {
    value_ = checked(value);
  }
}

} // namespace vicinal
