#include "pipeline/estimator.hpp"

#include "base/fail.hpp"

namespace vicinal {

DataStats stats_of(const Examples& examples, const Indices& rows) {
  const Classes& classes = examples.classes;
  return {
      std::ssize(rows), examples.samples.cols(), classes.count,
      classes.count > 0 ? classes.subset(rows).largest() : 0,
      std::ranges::all_of(rows, [&](Index i) { return examples.samples.row(i).minCoeff() >= 0; })};
}

FittedEstimator::FittedEstimator(const Method& method, Settings settings, const DataStats& stats,
                                 State state)
    : method(&method), settings(std::move(settings)), features(stats.features),
      state(std::move(state)),
      preprocessing(common_options(this->settings), this->state, stats.features),
      predictor(method.make_predictor(this->settings, stats, this->state)) {}

FittedEstimator FittedEstimator::fit(const Method& method, const Choices& choices,
                                     const Examples& examples, const Indices& rows, Cache* cache) {
  const DataStats stats = stats_of(examples, rows);
  const Classes classes = stats.classes > 0 ? examples.classes.subset(rows) : Classes{};
  Cache own;
  Cache& steps = cache != nullptr ? *cache : own;
  steps.restart();

  CommonOptions common = common_options(method.resolve_defaults(choices, stats));
  steps.watch(common.fields());
  const State& scales =
      steps.step("scales", [&] { return Preprocessing::learn(common, examples.samples, rows); });
  const Preprocessing preprocessing(common, scales, stats.features);
  const Mat& samples =
      steps.step("rows", [&] { return preprocessing.apply(examples.samples, rows); });
  const Mat& augmented = steps.step("augmented", [&] {
    return examples.augmented.rows() > 0 ? preprocessing.apply(examples.augmented, rows) : Mat();
  });
  Training training{samples, classes, augmented, classes, steps, examples.repairable};
  auto [state, used] = method.learn(choices, stats, training);
  state.add(scales);
  own = {}; // the predictor may need the room

  FittedEstimator fitted(method, std::move(used), stats, std::move(state));
  fitted.solvers = std::move(training.solvers);
  return fitted;
}

FittedEstimator FittedEstimator::enroll(const Examples& added, const Indices& renumbering,
                                        const Examples& support) const {
  const Mat samples = preprocessing.apply(added.samples);
  Cache cache;
  const Mat augmented = preprocessing.apply(support.augmented);
  Training training{samples, added.classes, augmented, support.classes, cache, added.repairable};
  auto [grown, used] = method->enroll(settings, state, training, renumbering);
  FittedEstimator revised(*method, std::move(used),
                          {.features = features, .classes = added.classes.count}, std::move(grown));
  revised.solvers = training.solvers;
  return revised;
}

const Recogniser& FittedEstimator::recogniser() const {
  if (predictor->recogniser() == nullptr) {
    fail("rejection, repair and enrolment need a model of lclrd or llc, and this one is of ",
         method->info.name);
  }
  return *predictor->recogniser();
}

} // namespace vicinal
