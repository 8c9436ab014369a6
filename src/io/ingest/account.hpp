#pragma once

#include "base/message.hpp"
#include "io/plan/plan.hpp"

#include <set>

namespace vicinal {

/// What became of the parts of the data, in a few lines for the user.
class Account {
public:
  /// The parts of one kind that have the same role, for the same reason.
  struct Entry {
    Role role;
    std::string kind;
    std::string reason;
    /// Whether to tell of it unasked.
    bool is_guess;
    Index count = 0;
    /// The names of the first few items.
    Labels names = {};
    /// The names of all its columns, which several tables may share.
    std::set<std::string> columns = {};

    /// "2 files that are hidden: .a, .b"
    [[nodiscard]] std::string described() const;
    [[nodiscard]] std::string role_name() const;
  };

  /// Enters a plan's items. For queries, the guesses on columns are left out.
  void add(const Plan& plan, bool is_query);
  void assign(Role role, const std::string& kind, const std::string& name) {
    enter({role, kind, "", false}, name);
  }
  /// The reason goes on from "2 files", as in "that are hidden".
  void skip(const std::string& kind, const std::string& name, const std::string& reason,
            bool is_guess = true) {
    enter({Role::skip, kind, reason, is_guess}, name);
  }

  /// What was set aside unasked.
  [[nodiscard]] std::vector<Note> notes() const;

  std::vector<Entry> entries;

private:
  void enter(const Entry& like, const std::string& name, Index count = 1);
};

} // namespace vicinal
