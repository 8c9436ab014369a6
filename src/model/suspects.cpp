#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "model/model_impl.hpp"
#include "pipeline/selection/cross_fit.hpp"
#include "pipeline/selection/folds.hpp"
#include "pipeline/selection/groups.hpp"
#include "pipeline/selection/softmax.hpp"
#include "vicinal/lclrd.hpp"

namespace vicinal {

std::vector<Suspect> find_suspects(const TrainingSet& data, const Settings& settings,
                                   const Context& context) {
  const Model model = fit(data, LclrdOptions::method, settings, context).model;
  const RunScope scope(context);
  Labels names;
  const Model::Impl& whole = Model::Impl::of(model);
  const Mat samples = whole.pipeline.kind->conformed(mapped(data.samples));
  Examples examples{samples, number_classes(data.labels, names)};
  examples.classes.groups = number_groups(data.groups);
  join_duplicates(examples.samples, examples.classes);
  Random random(std::get<int>(model.settings().at("seed")));
  const auto folds = stratified_folds(examples.classes, all_indices(data.samples.rows), 6, random);
  if (folds.empty()) {
    fail("every class has one sample, so there is nothing to check a sample against");
  }

  report_progress("checking each sample against the others", 0, 1);
  const ViewedExamples viewed(*whole.pipeline.kind, whole.pipeline.views(), examples,
                              common_options(model.settings()));
  constexpr float even_odds = 0.08F; // the damage at which a sample is as likely bad as good
  const CrossFit cross_fit(whole.pipeline, viewed, folds);
  std::vector<Suspect> suspects(cross_fit.rows.size());
  cross_fit.for_each([&](const Pipeline& fitted, const Mat& batch, const Indices& places) {
    const Mat repaired = Repairer(fitted, whole.calibration.value_range).repaired(batch);
    const Mat shares = softmax(fitted.scores(batch), whole.calibration.inverse_temperature[0]);
    for (Index i = 0; const Index place : places) {
      const float damage = (repaired.row(i).array() != batch.row(i).array()).cast<float>().mean();
      const float doubt =
          std::max(1 - shares(i, cross_fit.truth[place]), damage / (damage + even_odds));
      suspects[place] = {cross_fit.rows[place], names[argmax(shares, i++)], doubt, damage};
    }
  });
  std::ranges::stable_sort(suspects, std::greater(), &Suspect::doubt);
  return suspects;
}

} // namespace vicinal
