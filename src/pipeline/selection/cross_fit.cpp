#include "pipeline/selection/cross_fit.hpp"

#include "base/parallel.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/selection/folds.hpp"
#include "pipeline/selection/softmax.hpp"

#include <numeric>

namespace vicinal {
namespace {

/// They sum to 1. Few samples leave them near the priors, over the square of each view's own loss.
Row view_weights(const std::vector<Mat>& scores, const Indices& truth, Row priors) {
  constexpr float least_useful = 0.04F;
  constexpr float least_for_values = 0.1F; // under noise they may be all that is left
  for (Index v = 0; v < priors.size(); ++v) {
    const double loss = brier_losses(scores[v], truth).mean();
    priors[v] /=
        static_cast<float>(std::pow(loss + 0.03 + 2 / static_cast<double>(truth.size()), 2));
  }
  Row weights = fit_softmax(scores, truth, priors, 6);
  weights /= weights.sum();
  weights[0] = std::max(weights[0], least_for_values);
  weights = (weights.array() >= least_useful).select(weights, 0);
  return weights / weights.sum();
}

} // namespace

CrossFit::CrossFit(const Pipeline& pipeline, const ViewedExamples& examples,
                   std::vector<Split> folds)
    : rows(tested_rows(folds)), truth(take(examples.given.classes.of, rows)), examples_(examples),
      folds_(std::move(folds)), fitted_(folds_.size(), pipeline) {
  const Index parts = 1 + std::ssize(pipeline.models); // small tasks share the cores evenly
  parallel_for(parts * std::ssize(folds_), [&](Index task) {
    const QuietScope quiet;
    Pipeline& fitted = fitted_[task / parts];
    const Indices& train = folds_[task / parts].train;
    if (task % parts == 0) {
      fitted.kind = pipeline.kind->relearned(examples.given.samples, train);
    } else {
      ViewModel& model = fitted.models[task % parts - 1];
      model.estimator = FittedEstimator::fit(
          *model.estimator.method, {{}, model.estimator.settings}, examples.of(model.view), train);
    }
  });
}

void CrossFit::for_each(
    const std::function<void(const Pipeline&, const Mat&, const Indices&)>& task) const {
  parallel_for(std::ssize(folds_), [&](Index f) {
    const QuietScope quiet;
    const Index before = std::ssize(tested_rows({folds_.begin(), folds_.begin() + f}));
    for_batches(examples_.given.samples, folds_[f].test, [&](Index first, const Mat& batch) {
      Indices places(batch.rows());
      std::iota(places.begin(), places.end(), before + first);
      task(fitted_[f], batch, places);
    });
  });
}

Prediction CrossFit::predictions(std::optional<Index> view, bool augmented) const {
  const Index count = std::ssize(rows);
  Prediction all{Mat(count, examples_.given.classes.count), Row(count), Row(count)};
  for_each([&](const Pipeline& fitted, const Mat& batch, const Indices& places) {
    const auto by_view = [&](const ViewModel& model) {
      return model.estimator.predictor->assess(model.estimator.preprocessing.apply(
          augmented ? examples_.augmented(model.view) : examples_.of(model.view).samples,
          take(rows, places)));
    };
    all.set_rows(places[0], view ? by_view(fitted.models[*view]) : fitted.assess(batch));
  });
  return all;
}

void CrossFit::weigh_views(Pipeline& pipeline) {
  const bool is_augmented = examples_.augmented(pipeline.models[0].view).rows() > 0;
  Indices answers = truth;
  if (is_augmented) {
    answers.insert(answers.end(), truth.begin(), truth.end());
  }
  std::vector<Mat> scores;
  Row priors(std::ssize(pipeline.models));
  for (Index v = 0; v < priors.size(); ++v) {
    ViewModel& model = pipeline.models[v];
    const Prediction found = predictions(v);
    model.usual_familiarity = std::max(quantile(found.familiarity, 0.5F), 1e-3F);
    // Where the method knows no residual, no sample is ever explained well enough to go
    // uncorrected.
    model.usual_residual = model.estimator.method->is_recogniser
                               ? std::max(quantile(found.residual, 0.5F), 1e-3F)
                               : 0.5F;
    // Queries differ from the training data, so variations of the samples count too.
    scores.push_back(is_augmented ? vstack(found.scores, predictions(v, true).scores)
                                  : found.scores);
    priors[v] = model.view.prior;
  }
  const Row weights = view_weights(scores, answers, priors);
  const auto adopt = [&, weighed = pipeline.models](Pipeline& target) {
    for (Index v = 0; ViewModel & model : target.models) {
      model.usual_familiarity = weighed[v].usual_familiarity;
      model.usual_residual = weighed[v].usual_residual;
      model.weight = weights[v++];
    }
    std::erase_if(target.models, [](const ViewModel& model) { return model.weight == 0; });
  };
  adopt(pipeline);
  std::ranges::for_each(fitted_, adopt);
}

Prediction CrossFit::stack(Pipeline& pipeline) {
  weigh_views(pipeline);
  std::vector<std::vector<Evidence>> batches(rows.size()); // at each one's first place
  for_each([&](const Pipeline& fitted, const Mat& batch, const Indices& places) {
    for (Evidence& one : batches[places[0]] = fitted.infer(fitted.first_look(batch)).evidence) {
      one.rows = take(places, one.rows);
    }
  });
  std::vector<Evidence> found;
  for (std::vector<Evidence>& batch : batches) {
    std::ranges::move(batch, std::back_inserter(found));
  }
  const auto fused = [&] { return fuse(found, std::ssize(truth), pipeline.gate); };
  const auto loss = [&] { return brier_losses(fused().scores, truth).mean(); };
  // Held-out samples are sound, yet hiding a stroke can make one digit of another. So each
  // correction gets the least penalty at which it does them next to no harm.
  constexpr float most_penalty = 6;
  const double tolerance = 0.0005 + 0.5 / static_cast<double>(truth.size());
  pipeline.gate.log_penalties.clear();
  for (const Evidence& one : found) {
    if (one.correction != found.front().correction) {
      pipeline.gate.log_penalties[one.correction] = INFINITY;
    }
  }
  for (auto& [name, penalty] : pipeline.gate.log_penalties) {
    const double without = loss();
    penalty = 0;
    while (penalty < most_penalty && loss() > without + tolerance) {
      ++penalty;
    }
  }
  return fused();
}

} // namespace vicinal
