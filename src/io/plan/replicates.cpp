#include "io/plan/replicates.hpp"

#include "io/plan/planner.hpp"

namespace vicinal {
namespace {

/// What the names of replicates share, as soil7_a and soil7_b.txt do.
constexpr const char* stem_pattern = R"(^(.*\d.*)[-_. ](?:\d\d?|[A-Za-z])(?:\.\w+)?$)";

/// The subject in names that begin with their class, as "anna" in 7_anna_3.wav.
constexpr const char* subject_pattern =
    R"(^[^-_. ]+[-_. ](.*[A-Za-z].*)[-_. ](?:\d\d?|[A-Za-z])(?:\.\w+)?$)";

/// Few specimens are evidence enough if each has one label. Each class may also number its own, and
/// one subject may have several labels or values, if those `may_cross`.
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
  if (specimens.contains("")) {
    return false;
  }
  if (keep_labels) {
    return pairs.size() < ids.size() &&
           specimens.size() >= std::max(fewest, are_classes ? 2 * classes.size() : 0);
  }
  // Ids that each have nearly every value of a quantity number the replicates of its levels.
  const bool are_subjects = are_classes
                                ? pairs.size() < ids.size()
                                : 2 * specimens.size() <= ids.size() &&
                                      4 * pairs.size() < 3 * specimens.size() * classes.size();
  return may_cross && are_subjects && specimens.size() >= enough;
}

/// What the pattern finds in each id, or nothing unless it finds something in all.
Labels found_in(const Labels& ids, const char* pattern) {
  const NamePattern part_of(pattern, "groups");
  Labels parts;
  for (const std::string& id : ids) {
    if (parts.emplace_back(part_of.find(fs::path(id).filename().string()).value_or("")).empty()) {
      return {};
    }
  }
  return parts;
}

/// Whether there are several subjects, and each is seen in several classes.
bool cross_classes(const Labels& subjects, const Labels& labels) {
  std::map<std::string_view, std::set<std::string_view>> classes;
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    classes[subjects[i]].insert(labels[i]);
  }
  return classes.size() > 1 &&
         std::ranges::all_of(classes, [](const auto& own) { return own.second.size() > 1; });
}

/// The pattern that groups the specimens by their names, or none.
std::string pattern_for(const Specimens& specimens, bool are_classes, bool needs_no_labels) {
  const Labels stems = found_in(specimens.ids, stem_pattern);
  if (needs_no_labels) { // samples that are all good have no labels, so each stem is its own
    return repeat(stems, stems, false, false) ? stem_pattern : "";
  }
  if (stems.empty() || !repeat(stems, specimens.labels, are_classes, false)) {
    return {};
  }
  // A subject that was left out of one class alone would be known only under the wrong labels.
  return are_classes && cross_classes(found_in(specimens.ids, subject_pattern), specimens.labels)
             ? subject_pattern
             : stem_pattern;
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
    // The rows' own numbers start anew in each table, and name no subject.
    const bool may_cross = !name.starts_with("Unnamed: ");
    if (name != "/" && is_known && repeat(own.ids, own.labels, are_classes, may_cross)) {
      by_count.emplace(std::set(own.ids.begin(), own.ids.end()).size(), name);
    }
  }
  if (by_count.empty()) {
    const Indices ids = first.table.with_role(Role::id);
    const Specimens& named = by_name[ids.empty() ? "/" : first.table.columns[ids[0]].name];
    return pattern_for(named, are_classes, inspects(options));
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
