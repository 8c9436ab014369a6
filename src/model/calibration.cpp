#include "model/calibration.hpp"

#include "model/softmax.hpp"
#include "model/tuning.hpp"
#include "numeric/parallel.hpp"

namespace vicinal {

Mat held_out(const Method& method, const Settings& settings, const Examples& examples,
             const std::vector<Split>& folds,
             const std::function<Mat(const Pipeline&, const Mat&)>& step) {
  std::vector<Mat> parts(folds.size());
  parallel_for(std::ssize(folds), [&](Index f) {
    const QuietScope quiet;
    const Pipeline fitted = Pipeline::fit(method, {{}, settings}, examples, folds[f].train);
    parts[f] = fitted.map(examples.samples, folds[f].test,
                          [&](const Mat& batch) { return step(fitted, batch); });
  });
  Mat all;
  for (const Mat& part : parts) {
    all = stacked(all, part);
  }
  return all;
}

void calibrate(Pipeline& pipeline, const Examples& examples) {
  report_progress("calibrating", 0, 1);
  Random random(std::get<int>(pipeline.settings.at("seed")) +
                1ULL); // not the folds that tuning chose by
  const Indices rows = tuning_rows(examples.classes, random);
  // With few samples, each one that a fold lacks makes it much weaker than the real model.
  const auto folds =
      validation_folds(examples.classes, rows, std::ssize(rows) <= 500 ? 10 : 5, random);
  if (folds.empty()) {
    constexpr float usual_sharpness = 8;
    pipeline.state.put("sharpness", Mat::Constant(1, 1, usual_sharpness));
    return;
  }
  const Mat assessed = held_out(
      *pipeline.method, pipeline.settings, examples, folds,
      [](const Pipeline& fitted, const Mat& batch) { return fitted.recogniser().assess(batch); });
  const Indices truth = take(examples.classes.of, tested_rows(folds));
  pipeline.state.put(
      "sharpness",
      Mat::Constant(1, 1, fit_sharpness(assessed.leftCols(examples.classes.count), truth)));
  Mat familiarities = assessed.rightCols(1).transpose();
  std::sort(familiarities.data(), familiarities.data() + familiarities.size());
  pipeline.state.put("familiarities", std::move(familiarities));
}

} // namespace vicinal
