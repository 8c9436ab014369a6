#include "tasks/support_set.hpp"

#include "pipeline/selection/tuning.hpp"
#include "tasks/task.hpp"

namespace vicinal {

Indices SupportSet::enough_of(const Kind& kind, const Examples& examples, int seed) {
  constexpr Index most_unlabelled = 1000; // as many as any kind looks at
  Random random(seed);
  const Indices all = all_indices(examples.samples.rows());
  return examples.classes.count == 0 ? random.choose(all, most_unlabelled)
         : kind.is_library           ? all
                                     : tuning_rows(examples.classes, random);
}

SupportSet SupportSet::of(const Kind& kind, const Examples& examples, const Indices& rows,
                          const State& earlier) {
  Labels names;
  std::ranges::transform(rows, std::back_inserter(names),
                         [&](Index i) { return examples.name_of(i); });
  Mat samples = take_rows(examples.samples, rows);
  State state = kind.learn(samples, earlier);
  state.put("samples", std::move(samples));
  if (examples.classes.count > 0) {
    const Classes classes = examples.classes.subset(rows);
    state.put("classes", classes);
    Indices groups = all_indices(std::ssize(rows));
    std::map<Index, Index> firsts;
    for (Index& group : groups) {
      group = firsts.try_emplace(classes.group_of(group), group).first->second;
    }
    state.put("groups", Classes{groups, std::ssize(rows)});
  }
  return {state, names};
}

Examples SupportSet::examples(const Kind& kind, Index classes) const {
  const Mat& samples = state.get("samples", State::some, kind.working_features());
  if (!names.empty() && std::ssize(names) != samples.rows()) {
    malformed("list of names");
  }
  return {.samples = samples,
          .classes = {state.classes("classes", samples.rows(), classes).of, classes,
                      state.classes("groups", samples.rows(), samples.rows()).of},
          .names = names};
}

} // namespace vicinal
