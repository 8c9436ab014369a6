#pragma once

#include "vicinal/export.hpp"

#include <atomic>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace vicinal {

/// As a default: the value follows from the shape of the data.
inline constexpr std::monostate automatic;

using Value = std::variant<std::monostate, bool, int, double, std::string>;

/// Options by key. Text such as "0.5" is read as the option's type.
using Settings = std::map<std::string, Value>;

VICINAL_EXPORT std::string to_string(const Value& value);

/// The values that an option accepts: a closed interval, or a list of words. No words allow any
/// text.
struct Domain {
  double low = 0;
  double high = std::numeric_limits<int>::max();
  std::vector<std::string> words = {};
  /// Beside the words, a picture's size.
  bool sizes = false;
};

inline Domain at_least(double low) { return {.low = low}; }
inline Domain between(double low, double high) { return {.low = low, .high = high}; }
inline Domain one_of(std::vector<std::string> words) { return {.words = std::move(words)}; }

/// An option of any type. The command, Python and the model file all read this one declaration.
class VICINAL_EXPORT AnyOption {
public:
  enum class Type { boolean, integer, real, word };

  AnyOption(Type type, std::string key, Value initial, Domain domain, std::string help);

  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] const std::string& help() const { return help_; }
  [[nodiscard]] const Value& value() const {
    if (was_read_) {
      was_read_->store(true, std::memory_order_relaxed);
    }
    return value_;
  }
  /// What is accepted, in words.
  [[nodiscard]] std::string rule() const;
  /// Whether the user chose the value.
  [[nodiscard]] bool is_set() const { return is_set_; }

  /// Fixes the value, so that tuning leaves it alone. Throws `OptionError` outside the domain.
  void set(const Value& value);
  /// Changes the default, which has no effect once the option is set.
  void suggest(const Value& value);

private:
  friend class Cache;

  [[nodiscard]] Value checked(const Value& value) const;

  Type type_;
  std::string key_;
  Value value_;
  Domain domain_;
  std::string help_;
  bool is_set_ = false;
  /// Tells tuning which options a step of a fit depends on.
  std::shared_ptr<std::atomic<bool>> was_read_;
};

/// A field of an options struct: assign to set it, `*` to read it.
template <class T> class Option : public AnyOption {
  using Stored = std::conditional_t<std::is_same_v<T, float>, double, T>;
  static constexpr Type type = std::is_same_v<T, bool>    ? Type::boolean
                               : std::is_same_v<T, int>   ? Type::integer
                               : std::is_same_v<T, float> ? Type::real
                                                          : Type::word;

public:
  Option(std::string key, Value initial, Domain domain, std::string help)
      : AnyOption(type, std::move(key), std::move(initial), std::move(domain), std::move(help)) {}

  Option& operator=(const Stored& value) {
    set(value);
    return *this;
  }
  T operator*() const { return static_cast<T>(std::get<Stored>(value())); }
};

using Fields = std::vector<AnyOption*>;

/// The options that every method has.
struct CommonOptions {
  Option<bool> tune{"tune", true, {}, "choose some of the options left alone on the training data"};
  Option<float> power{"power", automatic, between(0.01, 4),
                      "raise magnitudes to this power: 1 = raw values, 0.5 = square root"};
  Option<std::string> scaling{"scaling", automatic, one_of({"unit", "standard", "none"}),
                              "unit-length rows, standardised columns, or neither"};
  Option<int> seed{"seed", 0, at_least(0), "seed for folds and random starts"};
  Option<std::string> shape{
      "shape",
      automatic,
      {.words = {"auto", "flat", "signal", "recording"}, .sizes = true},
      "what the samples are; auto finds out, and is lclrd's default, where others' is flat"};

  Option<std::string> skip{"skip", "nothing",
                           one_of({"nothing", "mending", "views", "copies", "registering",
                                   "uncovering", "levelling", "despiking"}),
                           "a step for pictures or signals to leave out, to see what it is worth"};

  Option<std::string> class_weight{"class_weight", "none", one_of({"none", "balanced"}),
                                   "balanced makes a rare class count as much as a common one"};

  Fields fields() { return {&tune, &power, &scaling, &seed, &shape, &skip, &class_weight}; }

protected:
  static Fields join(Fields inherited, const Fields& own) {
    inherited.insert(inherited.end(), own.begin(), own.end());
    return inherited;
  }
};

} // namespace vicinal
