#pragma once

#include "base/message.hpp"
#include "io/formats/text.hpp"
#include "vicinal/read.hpp"

#include <set>

namespace vicinal {

/// What a part of the data is for.
enum class Role { sample, feature, axis, label, group, name, place, split, skipped };

/// The role of every file, page, block, column and variable. A reader settles those of a folder, a
/// table or a file of arrays before it takes a sample from it.
class Plan {
public:
  /// The parts of one kind that have the same role, for the same reason.
  struct Entry {
    Role role;
    std::string kind;
    Message reason;
    /// Whether to tell of it unasked.
    bool is_guess;
    Index count = 0;
    /// Of the first few.
    Labels names = {};

    /// "2 files that are hidden: .a, .b"
    [[nodiscard]] Message described() const;
    [[nodiscard]] std::string role_name() const;
  };

  void assign(Role role, const std::string& kind, const std::string& name) {
    enter({role, kind, Message(), false}, name);
  }
  /// The reason goes on from "2 files", as in "that are hidden".
  void skip(const std::string& kind, const std::string& name, const Message& reason,
            bool is_guess = true) {
    enter({Role::skipped, kind, reason, is_guess}, name);
  }
  /// A title, a footer or a line of units. Throws if it holds numbers as a table of that width
  /// does.
  void skip_line(const Record& line, Index width, const Message& reason);
  /// Says which fields of `ReadOptions` bear on this data.
  void heed(const Labels& options) { heeded_.insert(options.begin(), options.end()); }

  /// What was skipped unasked, and which of the options had no effect.
  [[nodiscard]] std::vector<Note> notes(const ReadOptions& options) const;

  std::vector<Entry> entries;

private:
  void enter(const Entry& like, const std::string& name);

  std::set<std::string> heeded_;
};

} // namespace vicinal
