#include "io/plan/replicates.hpp"

#include "io/plan/planner.hpp"

namespace vicinal {
namespace {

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
  const bool keep_labels = Specimens{ids, labels}.tell_labels();
  return pairs.size() < ids.size() && !specimens.contains("") &&
         (keep_labels ? specimens.size() >= std::max(fewest, are_classes ? 2 * classes.size() : 0)
                      : may_cross && are_classes && specimens.size() >= enough);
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

Labels replicate_groups(const Specimens& specimens, bool are_classes) {
  if (are_replicates(specimens, are_classes)) {
    return specimens.ids;
  }
  const NamePattern stem_of(replicate_stem, "groups");
  Labels stems;
  for (const std::string& id : specimens.ids) {
    if (stems.emplace_back(stem_of.find(fs::path(id).filename()).value_or("")).empty()) {
      return {};
    }
  }
  return repeat(stems, specimens.labels, are_classes, false) ? stems : Labels();
}

} // namespace vicinal
