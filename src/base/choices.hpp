#pragma once

#include "vicinal/option.hpp"

#include <algorithm>
#include <array>

// Users choose by words, and the library by enums.
namespace vicinal {

enum class Scaling { unit, standard, none };
constexpr auto words_of(Scaling /*choice*/) { return std::array{"unit", "standard", "none"}; }

enum class ClassWeight { none, balanced };
constexpr auto words_of(ClassWeight /*choice*/) { return std::array{"none", "balanced"}; }

enum class Step { nothing, mending, views, copies, registering, uncovering, levelling, despiking };
constexpr auto words_of(Step /*choice*/) {
  return std::array{"nothing",     "mending",    "views",     "copies",
                    "registering", "uncovering", "levelling", "despiking"};
}

/// The value of an option whose words are `words_of` that enum.
template <class Choice> Choice chosen(const Option<std::string>& option) {
  constexpr auto words = words_of(Choice{});
  return static_cast<Choice>(std::ranges::find(words, *option) - words.begin());
}

inline bool has_unit_rows(const CommonOptions& options) {
  return chosen<Scaling>(options.scaling) == Scaling::unit;
}

} // namespace vicinal
