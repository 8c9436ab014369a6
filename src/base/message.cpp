#include "base/fail.hpp"

namespace vicinal {

void Message::append(const char* text) { parts_.emplace_back(text); }
void Message::append(const std::string& text) { parts_.emplace_back(text); }
void Message::append(const Hint& hint) { parts_.emplace_back(hint); }
void Message::append(const Remedies& ways) {
  remedies.insert(remedies.end(), ways.hints.begin(), ways.hints.end());
}
void Message::append(const Message& other) {
  append(Remedies{other.remedies});
  parts_.insert(parts_.end(), other.parts_.begin(), other.parts_.end());
}

std::string Message::text(const Spelling& spelling) const {
  std::string text;
  for (const auto& part : parts_) {
    const auto* hint = std::get_if<Hint>(&part);
    text += hint == nullptr       ? std::get<std::string>(part)
            : spelling            ? spelling(*hint)
            : hint->value.empty() ? "the option " + hint->option
                                  : hint->option + "=" + hint->value;
  }
  return text;
}

namespace {

template <class Kind> struct Worded : Kind, Message {
  explicit Worded(const Message& message) : Kind(message.text()), Message(message) {}
};

} // namespace

template <class Kind> void throw_message(const Message& message) { throw Worded<Kind>(message); }
template void throw_message<Error>(const Message&);
template void throw_message<OptionError>(const Message&);
template void throw_message<FileError>(const Message&);

Message message_of(const std::exception& error) {
  const auto* message = dynamic_cast<const Message*>(&error);
  return message != nullptr ? *message : Message(error.what());
}

} // namespace vicinal
