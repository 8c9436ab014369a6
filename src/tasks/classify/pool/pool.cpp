// Learning from samples without labels, and choosing which to label.
#include "base/fail.hpp"
#include "numeric/neighbours.hpp"
#include "tasks/classify/classifier.hpp"
#include "tasks/classify/pool/spreading.hpp"

namespace vicinal {
namespace {

PoolGraph graph_of(const Kind& kind, const MatRef& samples, int seed) {
  const Examples all{samples, {}};
  const SupportSet some = SupportSet::of(kind, all, SupportSet::enough_of(kind, all, seed));
  return PoolGraph(pool_points(*kind.fitted(some.state), samples, seed));
}

/// Whether the labelled samples have hardly any neighbours in the pool.
bool lies_apart(const PoolGraph& graph, const Classes& classes, const Indices& labelled) {
  constexpr Index looked_at = 200;
  constexpr Index neighbours = 5;
  constexpr double hardly_any = 0.25; // of those that a like pool would supply
  const Indices some = Random(0).choose(labelled, looked_at);
  const Index count = std::min(std::ssize(labelled) - 1, neighbours);
  const auto is_other = [&](Index query, Index point) { return some[query] != point; };
  double in_pool = 0;
  for (const auto& near :
       NeighbourSearch(graph.points).nearest(take_rows(graph.points, some), count, is_other)) {
    for (const Neighbour& one : near) {
      in_pool += classes.of[one.index] == no_class ? 1 : 0;
    }
  }
  const double usual =
      1 - static_cast<double>(labelled.size()) / static_cast<double>(classes.of.size());
  const double expected = usual * static_cast<double>(count * std::ssize(some));
  return in_pool + 1 < hardly_any * expected;
}

} // namespace

void fit_with_pool(Classifier& model, const Examples& all, const Choices& choices,
                   bool tune_views) {
  Indices rows;
  Indices pool;
  for (Index i = 0; i < all.samples.rows(); ++i) {
    (!all.classes.of.empty() && all.classes.of[i] == no_class ? pool : rows).push_back(i);
  }
  const Index given = model.report.given = std::ssize(rows);
  model.report.inferred = 0;
  if (pool.empty()) {
    fit_pipeline(model, all, choices, tune_views);
    return;
  }
  const int seed =
      *common_options(model.resolved(choices, DataStats::any(all.samples.cols()))).seed;
  const PoolGraph graph = graph_of(*model.kind, all.samples, seed);
  if (lies_apart(graph, all.classes, rows)) {
    model.note(Note::Type::warning, "the pool is like none of the labelled samples, so the labels "
                                    "that it gets are no more than guesses; is it the right data?");
  }
  Random random(seed);
  const Classes guessed = completed_classes(class_shares(graph, all.classes, random), all.classes);
  const float error = guess_error(graph, all.classes, guessed, random);
  model.report.transduction = take(model.classes, guessed.of);

  // Guesses add little beyond so many, and each one slows every query.
  constexpr Index most_kept = 3000;
  Indices kept = random.choose(pool, std::max(most_kept - given, given));
  std::ranges::sort(kept);
  rows.insert(rows.end(), kept.begin(), kept.end());
  const Mat samples = take_rows(all.samples, rows);
  model.report.inferred = std::ssize(kept);
  Examples examples{
      .samples = samples, .classes = guessed.subset(rows), .names = take(all.names, rows)};
  group_duplicates(model, samples, examples.classes);
  fit_pipeline(model, examples, choices, tune_views);

  // Held-out guesses show only how well the model agrees with itself.
  const float wrong = error * static_cast<float>(kept.size()) / static_cast<float>(rows.size());
  model.calibration.label_noise = Row{{wrong}};
  if (auto& accuracy = model.report.validation_accuracy) {
    *accuracy *= 1 - wrong;
  }
  model.note(Note::Type::decision, given, " labels were given, and ", pool.size(),
             " inferred, of which about ", std::lround(100 * error), " % may be wrong",
             kept.size() < pool.size() ? concat("; the model keeps ", kept.size(), " of them")
                                       : "");
}

Indices suggest_among(const Kind& kind, const Prepared& data, Index count, int seed) {
  if (count < 1) {
    fail<OptionError>("the number of samples to suggest must be at least 1, and not ", count);
  }
  if (std::ranges::count(data.classes.of, no_class) == 0) {
    fail("every sample has a label, so there is none to suggest");
  }
  Random random(seed);
  return best_to_label(graph_of(kind, data.examples().samples, seed), data.classes, count, random);
}

} // namespace vicinal
