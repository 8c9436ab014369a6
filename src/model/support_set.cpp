#include "model/support_set.hpp"

#include "base/fail.hpp"
#include "pipeline/selection/tuning.hpp"

namespace vicinal {

SupportSet SupportSet::of(const InputKind& input, const Examples& examples, int seed,
                          const State& earlier, bool keeps_all) {
  Random random(seed);
  const bool labelled = examples.classes.count > 0;
  Indices rows = all_indices(examples.samples.rows());
  if (!labelled || !(keeps_all || input.type == InputKind::Type::signal)) {
    rows = labelled ? tuning_rows(examples.classes, random) : random.choose(rows, 1000);
  }
  Labels names;
  std::ranges::transform(rows, std::back_inserter(names),
                         [&](Index i) { return examples.name_of(i); });
  Mat samples = take_rows(examples.samples, rows);
  const Classes classes = labelled ? examples.classes.subset(rows) : Classes{};
  State state = learn_kind(input, samples, earlier);
  state.put("samples", std::move(samples));
  if (labelled) {
    state.put("classes", classes);
    Indices groups = all_indices(std::ssize(rows));
    std::map<Index, Index> firsts;
    for (Index& group : groups) {
      group = firsts.try_emplace(classes.group_of(group), group).first->second;
    }
    state.put("groups", Classes{groups, std::ssize(rows)});
  }
  return {input, state, names};
}

Examples SupportSet::examples(Index classes) const {
  const Mat& samples = state.get("samples", State::some, input.working_features());
  if (!names.empty() && std::ssize(names) != samples.rows()) {
    fail("the model's list of names is malformed; train it again");
  }
  return {.samples = samples,
          .classes = {state.classes("classes", samples.rows(), classes).of, classes,
                      state.classes("groups", samples.rows(), samples.rows()).of},
          .names = names};
}

std::shared_ptr<const FittedKind> SupportSet::kind() const {
  const Mat none;
  const bool is_flat = input.type == InputKind::Type::flat;
  return make_kind(
      input, is_flat ? none : state.get("samples", State::some, input.working_features()), state);
}

} // namespace vicinal
