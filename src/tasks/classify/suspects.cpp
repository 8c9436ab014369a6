#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/selection/folds.hpp"
#include "pipeline/selection/softmax.hpp"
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
  constexpr float even_odds = 0.08F; // the damage at which a sample is as likely bad as good
  const auto members = examples.classes.members();
  std::vector<std::vector<Suspect>> by_fold(folds.size());
  parallel_for(std::ssize(folds), [&](Index f) {
    const QuietScope quiet;
    const Indices& train = folds[f].train;
    const Indices& test = folds[f].test;
    const Mat samples = take_rows(examples.samples, train);
    Classifier fitted = *this;
    fit_ensemble(fitted, {samples, examples.classes.subset(train)}, {{}, asked.given}, false);
    by_fold[f].resize(test.size());
    for_batches(examples.samples, test, [&](Index first, const Mat& batch) {
      const Mat repaired = fitted.repairer().repaired(batch);
      const Mat shares =
          softmax(fitted.ensemble(batch).values(), calibration.inverse_temperature[0]);
      for (Index i = 0; i < batch.rows(); ++i) {
        const Index row = test[first + i];
        const Index truth = examples.classes.of[row];
        Indices others = members[truth];
        std::erase(others, row);
        const Row repair =
            with_sound_values_back(batch.row(i), repaired.row(i), examples.samples, others);
        const float damage = (repair.array() != batch.row(i).array()).cast<float>().mean();
        const float doubt = std::max(1 - shares(i, truth), damage / (damage + even_odds));
        by_fold[f][first + i] = {data.rows[row], classes[argmax(shares, i)], doubt, damage};
      }
    });
  });
  std::vector<Suspect> found;
  std::ranges::copy(std::views::join(by_fold), std::back_inserter(found));
  return found;
}

} // namespace vicinal
