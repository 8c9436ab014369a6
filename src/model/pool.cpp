// Learning from samples without labels, and choosing which to label.
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "numeric/curves.hpp"
#include "methods/methods.hpp"
#include "model/model_impl.hpp"
#include "numeric/neighbours.hpp"
#include "tasks/classify/pool/spreading.hpp"
#include "pipeline/selection/groups.hpp"

namespace vicinal {
namespace {

PoolGraph graph_of(const InputKind& input, const MatRef& samples, int seed) {
  const Mat some = take_rows(samples, Random(seed).choose(all_indices(samples.rows()), 1000));
  const Mat prepared = prepared_for_training(input, some, {}).value_or(some);
  return PoolGraph(pool_points(*SupportSet::of(input, {prepared, {}}, seed).kind(), samples, seed));
}

/// Whether the labelled samples have hardly any neighbours in the pool.
bool lies_apart(const PoolGraph& graph, const Classes& classes, const Indices& labelled) {
  const Indices some = Random(0).choose(labelled, 200);
  const Index count = std::min<Index>(std::ssize(labelled) - 1, 5);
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
  return in_pool + 1 < 0.25 * expected;
}

} // namespace

Classes classes_with_pool(const TrainingSet& data, Labels& names) {
  Indices rows = all_indices(std::ssize(data.labels));
  std::erase_if(rows, [&](Index i) { return data.labels[i] == data.unlabelled; });
  const Classes given = number_classes(take(data.labels, rows), names);
  Classes classes{Indices(data.labels.size(), no_class), given.count, number_groups(data.groups)};
  for (Index k = 0; const Index i : rows) {
    classes.of[i] = given.of[k++];
  }
  return classes;
}

void fit_with_pool(Model::Impl& model, const Examples& all, const Method& method,
                   const Choices& choices, bool tune_views) {
  Indices rows;
  Indices pool;
  for (Index i = 0; i < all.samples.rows(); ++i) {
    (!all.classes.of.empty() && all.classes.of[i] == no_class ? pool : rows).push_back(i);
  }
  const Index given = model.report.given = std::ssize(rows);
  model.report.inferred = 0;
  if (pool.empty()) {
    fit_pipeline(model, all, method, choices, tune_views);
    return;
  }
  const int seed =
      *common_options(method.resolve_defaults(choices, {given, all.samples.cols(), 2, given})).seed;
  const PoolGraph graph = graph_of(model.support.input, all.samples, seed);
  if (lies_apart(graph, all.classes, rows)) {
    model.note(Note::Type::warning, "the pool is like none of the labelled samples, so the labels "
                                    "that it gets are no more than guesses; is it the right data?");
  }
  Random random(seed);
  const Classes guessed = completed_classes(class_shares(graph, all.classes, random), all.classes);
  const float error = guess_error(graph, all.classes, guessed, random);
  model.report.transduction = take(model.classes, guessed.of);

  // Guesses add little beyond so many, and each one slows every query.
  Indices kept = random.choose(pool, std::max<Index>(3000 - given, given));
  std::ranges::sort(kept);
  rows.insert(rows.end(), kept.begin(), kept.end());
  const Mat samples = take_rows(all.samples, rows);
  model.report.inferred = std::ssize(kept);
  fit_pipeline(
      model, {.samples = samples, .classes = guessed.subset(rows), .names = take(all.names, rows)},
      method, choices, tune_views);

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

std::vector<Index> suggest(const TrainingSet& data, Index count, const Settings& settings,
                           const Context& context) {
  const RunScope scope(context);
  if (count < 1) {
    fail<OptionError>("the number of samples to suggest must be at least 1, and not ", count);
  }
  check_training_set(data);
  Labels names;
  Classes classes = classes_with_pool(data, names);
  classes.of.resize(data.samples.rows, no_class);
  if (std::ranges::count(classes.of, no_class) == 0) {
    fail("every sample has a label, so there is none to suggest");
  }
  const Mat samples =
      mapped(data.samples).hasNaN() ? interpolated_rows(mapped(data.samples)) : Mat();
  const MatRef whole = mapped(samples.size() > 0 ? viewed(samples) : data.samples);
  const CommonOptions options = common_options(find_method("lclrd").resolve_defaults(
      {settings}, {whole.rows(), whole.cols(), 2, whole.rows()}));
  const std::string shape =
      *options.shape == "auto" ? find_shape(whole, data.schema) : *options.shape;
  Random random(*options.seed);
  return best_to_label(
      graph_of(InputKind::parse(shape, whole.cols(), data.schema), whole, *options.seed), classes,
      count, random);
}

} // namespace vicinal
