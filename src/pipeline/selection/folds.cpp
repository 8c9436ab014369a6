#include "pipeline/selection/folds.hpp"

#include <functional>
#include <set>
#include <unordered_map>

namespace vicinal {

namespace {

constexpr Index never = -1;

std::vector<Split> folds_of(const Indices& rows, Index count,
                            const std::function<Index(Index)>& fold_of_row) {
  std::vector<Split> folds(count);
  for (const Index row : rows) {
    for (Index fold = 0, own = fold_of_row(row); fold < count; ++fold) {
      Indices& part = own == fold ? folds[fold].test : folds[fold].train;
      part.push_back(row);
    }
  }
  std::erase_if(folds, [](const Split& fold) { return fold.test.empty(); });
  return folds;
}

} // namespace

std::vector<Split> stratified_folds(const Classes& classes, const Indices& rows, Index count,
                                    Random& random) {
  const auto of_each_class = classes.subset(rows).members();
  std::unordered_map<Index, Index> fold_of_group;
  const auto group = [&](Index i) { return classes.group_of(rows[i]); };
  Index dealt = 0;
  for (const Indices& members : of_each_class) {
    if (members.size() > 1) {
      for (const Index i : random.shuffled(members)) {
        dealt += fold_of_group.try_emplace(group(i), dealt % count).second ? 1 : 0;
      }
    }
  }
  const auto fold = [&](Index i) {
    return fold_of_group.try_emplace(group(i), never).first->second;
  };
  for (const Indices& members : of_each_class) {
    if (!members.empty() &&
        std::ranges::all_of(members, [&](Index i) { return fold(i) == fold(members[0]); })) {
      fold_of_group[group(members[0])] = never;
    }
  }
  return folds_of(rows, std::min(count, dealt),
                  [&](Index row) { return fold_of_group.at(classes.group_of(row)); });
}

std::vector<Split> stranger_folds(const Classes& classes, const Indices& rows, Index count) {
  constexpr Index enough_classes = 100; // of very many, a fold holds out about so many
  return folds_of(rows, classes.count > 2 ? std::min(count, classes.count) : 0, [&](Index row) {
    return classes.of[row] % std::max(count, classes.count / enough_classes);
  });
}

Indices testable_rows(const Classes& classes) {
  std::vector<std::set<Index>> groups(classes.count);
  Indices rows = all_indices(std::ssize(classes.of));
  for (const Index i : rows) {
    groups[classes.of[i]].insert(classes.group_of(i));
  }
  std::erase_if(rows, [&](Index i) { return groups[classes.of[i]].size() < 2; });
  return rows;
}

Indices tested_rows(const std::vector<Split>& folds) {
  Indices rows;
  for (const Split& fold : folds) {
    rows.insert(rows.end(), fold.test.begin(), fold.test.end());
  }
  return rows;
}

Split random_split(const Classes& classes, Index per_class, Random& random) {
  std::vector<bool> chosen(classes.of.size());
  std::set<Index> trained; // the groups, whose other rows are then not tested either
  for (const Indices& members : classes.members()) {
    Indices order =
        random.choose(members, classes.groups.empty() ? per_class : std::ssize(members));
    for (auto next = order.begin(); next != order.end() && next - order.begin() < per_class;
         ++next) {
      const auto begun = std::find_if(
          next, order.end(), [&](Index i) { return trained.contains(classes.group_of(i)); });
      std::iter_swap(next, begun != order.end() ? begun : next);
      chosen[*next] = true;
      if (!classes.groups.empty()) {
        trained.insert(classes.groups[*next]);
      }
    }
  }
  Split split;
  for (Index i = 0; i < std::ssize(chosen); ++i) {
    if (chosen[i]) {
      split.train.push_back(i);
    } else if (!trained.contains(classes.group_of(i))) {
      split.test.push_back(i);
    }
  }
  return split;
}

} // namespace vicinal
