#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "pipeline/selection/cross_fit.hpp"
#include "pipeline/selection/folds.hpp"
#include "pipeline/selection/softmax.hpp"
#include "pipeline/selection/tuning.hpp"
#include "tasks/classify/classifier.hpp"

namespace vicinal {

std::vector<Suspect> Classifier::suspects(const Prepared& data) const {
  require("finding suspects");
  constexpr Index fold_count = 6; // an even number keeps two cores busy
  const Examples examples = data.examples();
  Random random(seed());
  const auto folds =
      stratified_folds(examples.classes, all_indices(std::ssize(data.rows)), fold_count, random);
  if (folds.empty()) {
    fail("every class has one sample, so there is nothing to check a sample against");
  }

  report_progress("checking each sample against the others", 0, 1);
  const ViewedExamples viewed(*pipeline.kind, pipeline.views(), examples, common_options(settings));
  constexpr float even_odds = 0.08F; // the damage at which a sample is as likely bad as good
  const CrossFit cross_fit(pipeline, viewed, folds);
  const PanelFit voters(weighed_views(), examples, tuning_rows(examples.classes, random), seed());
  const auto members = examples.classes.members();
  std::vector<Suspect> found(cross_fit.rows.size());
  cross_fit.for_each([&](const Pipeline& fitted, const Mat& batch, const Indices& places) {
    Mat repaired = Repairer(fitted, calibration.value_range).repaired(batch);
    const Mat shares = softmax(voters.vote(take(cross_fit.rows, places), fitted.scores(batch)),
                               calibration.inverse_temperature[0]);
    for (Index i = 0; const Index place : places) {
      Indices others = members[cross_fit.truth[place]];
      std::erase(others, cross_fit.rows[place]);
      repaired.row(i) = spared(batch.row(i), repaired.row(i), examples.samples, others);
      const float damage = (repaired.row(i).array() != batch.row(i).array()).cast<float>().mean();
      const float doubt =
          std::max(1 - shares(i, cross_fit.truth[place]), damage / (damage + even_odds));
      found[place] = {data.rows[cross_fit.rows[place]], classes[argmax(shares, i++)], doubt,
                      damage};
    }
  });
  return found;
}

} // namespace vicinal
