// Finds each sample's row in a sheet of labels, as a plan says.
#include "base/fail.hpp"
#include "base/unicode.hpp"
#include "io/formats/names.hpp"
#include "io/plan/join.hpp"

#include <charconv>
#include <climits>

namespace vicinal {
namespace {

/// A name without its folders, its letter case and the zeros before its numbers, and without what
/// Label Studio does to it: a hash before it, escapes, and an underscore for each blank.
std::string bare_name(std::string name) {
  static const std::regex upload(R"(^/data/upload/\d+/[0-9a-f]{8}-|^/data/local-files/\?d=)");
  name =
      name.starts_with("/data/") ? std::regex_replace(name.substr(0, PATH_MAX), upload, "") : name;
  std::string plain;
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  for (std::size_t at = 0; at < name.size(); ++at) {
    unsigned char c = name[at];
    if (const char* digits = name.data() + at + 1;
        c == '%' && at + 2 < name.size() &&
        std::from_chars(digits, digits + 2, c, 16).ptr == digits + 2) {
      at += 2;
    }
    const bool pads = c == '0' && is_digit(name[at + 1]) &&
                      (plain.empty() || !(is_digit(plain.back()) || plain.back() == '.'));
    if (c == '/') {
      plain.clear();
    } else if (!pads && (c == ' ' || c == '_' || c == '-' || c == '.' || c >= 0x80 ||
                         std::isalnum(c) != 0)) {
      plain += c == ' ' || c == '-' ? '_' : static_cast<char>(std::tolower(c));
    }
  }
  return names_sample_file(plain) ? plain.substr(0, plain.rfind('.')) : plain;
}

} // namespace

std::string IdIndex::key_of(const std::string& name) const {
  std::string key = comparable(text_label(name));
  std::ranges::replace(key, '\\', '/');
  return pairing_ != Pairing::id ? bare_name(key) : key.substr(key.starts_with("./") ? 2 : 0);
}

IdIndex::IdIndex(const Labels& ids, Pairing pairing) : pairing_(pairing) {
  for (Index i = 0; i < std::ssize(ids); ++i) {
    const auto [row, is_new] = rows_.emplace(key_of(ids[i]), i);
    keeps_ids_apart = keeps_ids_apart && ids[row->second] == ids[i];
  }
  rows_.erase("");
}

std::optional<Index> IdIndex::find(const std::string& name) const {
  Labels keys;
  if (pairing_ == Pairing::folder) {
    for (const fs::path& folder : fs::path(name).parent_path()) {
      keys.insert(keys.begin(), key_of(folder.string()));
    }
  } else {
    const std::string key =
        key_of(pairing_ == Pairing::id ? fs::path(name).lexically_normal().string() : name);
    for (const std::string& whole :
         {key_of(name), key, fs::path(key).replace_extension().string()}) {
      for (std::size_t at = 0; at != std::string::npos; at = whole.find('/', at + 1)) {
        keys.push_back(whole.substr(at > 0 ? at + 1 : 0));
      }
    }
    // A replicate's mark follows a separator, or is a letter after a digit.
    for (std::size_t end = key.size(); pairing_ == Pairing::prefix && end-- > 1;) {
      if (key[end] == '_' || key[end] == '.' ||
          (std::isalpha(static_cast<unsigned char>(key[end])) != 0 &&
           std::isdigit(static_cast<unsigned char>(key[end - 1])) != 0)) {
        keys.push_back(key.substr(0, end));
      }
    }
  }
  const auto key =
      std::ranges::find_if(keys, [&](const std::string& own) { return rows_.contains(own); });
  return key == keys.end() ? std::nullopt : std::optional(rows_.at(*key));
}

LabelSheet::LabelSheet(const Grid& table, const JoinPlan& plan, std::string name)
    : name(std::move(name)), plan_(plan) {
  const Indices targets = plan.table.with_role(Role::target);
  const Indices keys = plan.table.with_role(Role::id);
  if (targets.empty() || (keys.empty() && plan.pairing != Pairing::position)) {
    fail("the plan of ", this->name, " needs a target, and an id unless its pairing is position");
  }
  table.for_each([&](const Record& row) {
    ids_.push_back(keys.empty() ? "" : row[keys[0]].label());
    labels.push_back(label_on(row, plan.table, targets));
  });
  if (plan.pairing != Pairing::position) {
    index_.emplace(ids_, plan.pairing);
    for (Index i = 0; i < std::ssize(ids_); ++i) {
      const Index first = plan.pairing == Pairing::folder ? i : index_->find(ids_[i]).value_or(i);
      if (labels[first].empty()) {
        labels[first] = labels[i];
      } else if (!labels[i].empty() && labels[i] != labels[first]) {
        conflicts_.emplace(first, i);
      }
    }
  }
}

std::optional<Index> LabelSheet::row_of(const std::string& id, Index place) const {
  if (!index_) {
    return place < std::ssize(labels) ? std::optional(place) : std::nullopt;
  }
  const auto row = index_->find(id);
  if (row && conflicts_.contains(*row)) {
    fail(name, " gives '", ids_[*row], "' two labels, '", labels[*row], "' and '",
         labels[conflicts_.at(*row)], "'; delete one");
  }
  return row;
}

std::pair<std::string, std::string> LabelSheet::label_and_group(const std::string& id, Index place,
                                                                bool allowed) const {
  const auto row = row_of(id, place);
  if (!row && index_ && !allowed) {
    fail("'", id, "' is not in ", name, "; add it, or leave out such samples with ",
         Hint{"skip_incomplete"}, Remedies{{{"skip_incomplete"}}});
  }
  return {row ? labels[*row] : "", !plan_.makes_groups ? "" : row ? ids_[*row] : id};
}

void LabelSheet::require_rows(Index count) const {
  if (!index_ && count != std::ssize(labels)) {
    fail("there are ", count, " samples, but ", labels.size(), " labels in ", name,
         "; give both a column of ids, or as many rows",
         plan_.file.empty() ? Message(", or learn from one sheet alone with ", Hint{"variable"})
                            : Message());
  }
}

} // namespace vicinal
