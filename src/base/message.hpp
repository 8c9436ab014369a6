#pragma once

#include <functional>
#include <sstream>
#include <string>
#include <variant>
#include <vector>

namespace vicinal {

template <class... Parts> std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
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

/// Advice to use a field of `ReadOptions`, perhaps at a value. Each front end has its own spelling.
struct Hint {
  std::string option;
  std::string value = {};
};

/// The ways on from a refusal, each an option that settles it. The command spells out each as a
/// whole command.
struct Remedies {
  std::vector<Hint> hints;
};

/// Text for the user, with hints in it.
class Message {
public:
  using Spelling = std::function<std::string(const Hint&)>;

  template <class... Parts> explicit Message(const Parts&... parts) { (append(parts), ...); }

  /// By default a hint reads "labels=none", or "the option labels".
  [[nodiscard]] std::string text(const Spelling& spelling = {}) const;

  std::vector<Hint> remedies;

private:
  void append(const auto& part) { append(concat(part)); }
  void append(const char* text);
  void append(const std::string& text);
  void append(const Hint& hint);
  void append(const Remedies& ways);
  void append(const Message& other);

  std::vector<std::variant<std::string, Hint>> parts_;
};

/// Something that the user may want to know of a run that went on.
struct Note {
  enum class Type {
    detail,   ///< how the data was understood
    decision, ///< what was guessed or left out, which is shown unasked
    warning,
    no_labels ///< why there are none, for a caller that needs them
  };

  Type type;
  Message message;
};

} // namespace vicinal
