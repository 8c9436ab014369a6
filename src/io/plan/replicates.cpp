#include "io/plan/replicates.hpp"

#include "io/plan/planner.hpp"

namespace vicinal {
namespace {

/// What the names of replicates share, as soil7_a and soil7_b.txt do.
constexpr const char* stem_pattern = R"(^(.*\d.*)[-_. ](?:\d\d?|[A-Za-z])(?:\.\w+)?$)";

/// Few specimens are evidence enough if each has one label. Each class may also number its own, and
/// one subject may be seen in several, if those `may_cross`.
bool repeat(const Labels& ids, const Labels& labels, bool are_classes, bool may_cross) {
  constexpr std::size_t fewest = 4;
  constexpr std::size_t enough = 10;
  std::set<std::pair<std::string_view, std::string_view>> pairs;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    pairs.emplace(ids[i], labels[i]);
  }
  const std::set<std::string_view> specimens(ids.begin(), ids.end());
  const std::set<std::string_view> classes(labels.begin(), labels.end());
  const bool keep_labels = pairs.size() == specimens.size() && classes.size() > 1;
  return pairs.size() < ids.size() && !specimens.contains("") &&
         (keep_labels ? specimens.size() >= std::max(fewest, are_classes ? 2 * classes.size() : 0)
                      : may_cross && are_classes && specimens.size() >= enough);
}

bool stems_repeat(const Specimens& specimens, bool are_classes, bool needs_no_labels) {
  const NamePattern stem_of(stem_pattern, "groups");
  Labels stems;
  for (const std::string& id : specimens.ids) {
    if (stems.emplace_back(stem_of.find(fs::path(id).filename().string()).value_or("")).empty()) {
      return false;
    }
  }
  // Samples that are all good have no labels to keep, so each stem stands for its own.
  return needs_no_labels ? repeat(stems, stems, false, false)
                         : repeat(stems, specimens.labels, are_classes, false);
}

} // namespace

void Specimens::add(const Labels& more_ids, const Labels& more_labels) {
  const std::size_t count =
      ids.size() + std::min(more_ids.size(), more_labels.empty() ? SIZE_MAX : more_labels.size());
  ids.insert(ids.end(), more_ids.begin(), more_ids.end());
  labels.insert(labels.end(), more_labels.begin(), more_labels.end());
  ids.resize(count);
  labels.resize(count);
}

bool Specimens::tell_labels() const {
  std::map<std::string_view, std::string_view> label_of;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (label_of.emplace(ids[i], labels[i]).first->second != labels[i]) {
      return false;
    }
  }
  return std::ranges::adjacent_find(labels, std::not_equal_to()) != labels.end();
}

bool are_replicates(const Specimens& specimens, bool are_classes) {
  return repeat(specimens.ids, specimens.labels, are_classes, true);
}

std::string plan_replicates(std::vector<Planned>& all, const ReadOptions& options) {
  const Plan& first = all[0].plan;
  if (!options.groups.empty() || (first.join && first.join->makes_groups)) {
    return {};
  }
  const Labels& given = options.given_labels;
  const bool are_classes = given.empty() ? !first.has_quantity() : !wants_numbers(options);
  std::map<std::string, Specimens> by_name;
  for (const Planned& one : all) {
    for (const auto& [name, own] : one.specimens) {
      by_name[name].add(own.ids, own.labels);
    }
  }
  std::map<std::size_t, std::string> by_count;
  for (auto& [name, own] : by_name) {
    own.labels = given.size() == own.ids.size() ? given : own.labels;
    const bool is_known =
        inspects(options) || !std::ranges::all_of(own.labels, &std::string::empty);
    if (name != "/" && is_known && are_replicates(own, are_classes)) {
      by_count.emplace(std::set(own.ids.begin(), own.ids.end()).size(), name);
    }
  }
  if (by_count.empty()) {
    const Indices ids = first.table.with_role(Role::id);
    const Specimens& named = by_name[ids.empty() ? "/" : first.table.columns[ids[0]].name];
    return stems_repeat(named, are_classes, inspects(options)) ? stem_pattern : "";
  }
  for (Planned& one : all) {
    for (ColumnPlan& column : one.plan.table.columns) {
      if (column.name == by_count.begin()->second) {
        static_cast<Item&>(column) = {column.name, Role::group};
      }
    }
  }
  return {};
}

} // namespace vicinal
