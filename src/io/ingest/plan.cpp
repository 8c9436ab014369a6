#include "io/ingest/plan.hpp"

#include "base/fail.hpp"

#include <algorithm>

namespace vicinal {
namespace {

constexpr std::size_t names_shown = 5;

} // namespace

Message Plan::Entry::described() const {
  return Message(count, " ", kind, count > 1 ? "s" : "", reason.text().empty() ? "" : " ", reason,
                 ": ", listed(names, names_shown));
}

std::string Plan::Entry::role_name() const {
  constexpr std::array words{"sample", "feature", "axis",  "label",  "group",
                             "name",   "place",   "split", "skipped"};
  return words.at(static_cast<std::size_t>(role));
}

void Plan::enter(const Entry& like, const std::string& name) {
  auto entry = std::ranges::find_if(entries, [&](const Entry& own) {
    return own.role == like.role && own.kind == like.kind &&
           own.reason.text() == like.reason.text();
  });
  if (entry == entries.end()) {
    entry = entries.insert(entry, like);
  }
  if (entry->names.size() <= names_shown) {
    entry->names.push_back(name);
  }
  ++entry->count;
}

void Plan::skip_line(const Record& line, Index width, const Message& reason) {
  const Index numbers = std::ranges::count_if(line.cells, looks_like_number);
  if (numbers > 1 && 2 * numbers > width && std::abs(std::ssize(line.cells) - width) <= 1) {
    fail("line ", line.line,
         " holds numbers, but cannot be read as the other rows are; write them without marks for "
         "thousands, or delete the line");
  }
  skip("line", concat(line.line), reason);
}

std::vector<Note> Plan::notes(const ReadOptions& options) const {
  std::vector<Note> found;
  for (const Entry& entry : entries) {
    if (entry.is_guess) {
      found.push_back({Note::Type::decision, Message("skipped ", entry.described())});
    }
  }
  for (const auto& [option, is_set] : {std::pair("variable", !options.variable.empty()),
                                       {"layout", !options.layout.empty()},
                                       {"drop", !options.drop.empty()},
                                       {"header", !options.header.empty()},
                                       {"resize", options.resize.has_value()},
                                       {"colour", options.colour},
                                       {"exclude", !options.exclude.empty()},
                                       {"label_pattern", !options.label_pattern.empty()},
                                       {"label_depth", options.label_depth > 0},
                                       {"range", !options.range.empty()},
                                       {"units", !options.units.empty()},
                                       {"encoder_size", options.encoder_size.has_value()},
                                       {"encoder_mean", !options.encoder_mean.empty()},
                                       {"encoder_std", !options.encoder_std.empty()}}) {
    if (is_set && !heeded_.contains(option)) {
      found.push_back({Note::Type::warning, Message(Hint{option}, " has no effect on this data")});
    }
  }
  return found;
}

} // namespace vicinal
