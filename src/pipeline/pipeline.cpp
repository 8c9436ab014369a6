#include "pipeline/pipeline.hpp"

#include "base/message.hpp"
#include "solvers/coding/partial.hpp"

namespace vicinal {
namespace {

/// 0 if two classes tie for first place, and 1 if the second has no score.
float margin_of(Row scores) {
  Index best = 0;
  const float top = scores.maxCoeff(&best);
  scores[best] = 0;
  return top > 0 ? 1 - scores.maxCoeff() / top : 0;
}

Row log_ratio(const Row& values, float usual) {
  constexpr float least = 1e-3F; // an exact match would else outweigh all other evidence
  return (values.array().max(least) / usual).log();
}

/// Damage is excused as far as the sample still points to one class, as a stranger seldom does.
Prediction with_share_of_misfit(Prediction prediction, Row share) {
  for (Index i = 0; i < share.size() && prediction.scores.cols() > 1; ++i) {
    const Row best = prediction.scores(i, most_alike(prediction.scores.row(i), 2));
    share[i] = std::pow(share[i], best[0] > 0 ? std::min(1 - best[1] / best[0], 1.0F) : 0);
  }
  auto familiarity = prediction.familiarity.array();
  familiarity /= familiarity + share.array() * (1 - familiarity);
  prediction.residual = share.cwiseProduct(prediction.residual.cwiseMin(1.0F));
  return prediction;
}

Evidence evidence_for(const Pipeline& pipeline, const Hypothesis& hypothesis, const Indices& rows) {
  const bool is_first = hypothesis.step == Step::nothing;
  const std::string name = is_first ? "given" : words_of(Step{})[static_cast<int>(hypothesis.step)];
  Evidence evidence{name, rows, {{name + ".noise", hypothesis.noise}}};
  const Row ones = Row::Ones(std::ssize(rows));
  for (const auto& [feature, values] : hypothesis.features) {
    evidence.features[concat(name, ".", feature)] = values;
  }
  const Row own_misfit = pipeline.kind->own_misfit(hypothesis);
  Row residual = 0 * ones;
  float spatial_weight = 1e-9F; // a divisor, even if no view is spatial
  std::vector<std::pair<std::string, Row>> residuals;
  for (const ViewModel& model : pipeline.models) {
    if (model.view.blind_after == hypothesis.step && pipeline.models.size() > 1) {
      continue;
    }
    const Prediction found = model.estimator.predictor->assess(model.prepared(hypothesis));
    const std::string& view = model.view.name;
    Features features{{"familiarity", log_ratio(found.familiarity, model.usual_familiarity)},
                      {view + ".noise", hypothesis.noise}};
    if (!is_first) {
      features[name] = features[concat(name, ".", view)] = ones;
    }
    evidence.views.push_back({model.weight, features, with_share_of_misfit(found, own_misfit)});
    residuals.emplace_back(view + ".residual", log_ratio(found.residual, model.usual_residual));
    if (model.view.spatial) {
      residual += model.weight * residuals.back().second;
      spatial_weight += model.weight;
    }
  }
  residual /= spatial_weight;
  evidence.features["residual"] = residual;
  if (pipeline.models.front().usual_residual > ViewModel::least_residual) {
    for (std::size_t v = 0; const auto& [feature, own] : residuals) {
      evidence.views[v++].features[feature] = own - residual;
    }
  }
  return evidence;
}

Mat prepared_as_given(const Pipeline& pipeline, const Mat& samples) {
  return pipeline.models.front().prepared(
      pipeline.kind->first_hypothesis(samples, pipeline.skipped));
}

} // namespace

Mat ViewModel::prepared(const Hypothesis& hypothesis) const {
  const bool takes_gaps = estimator.predictor->recogniser() != nullptr;
  if (takes_gaps || !hypothesis.samples.hasNaN()) {
    return estimator.preprocessing.apply(view.rows(hypothesis));
  }
  Hypothesis whole = hypothesis;
  whole.samples = hypothesis.samples.array().isNaN().select(hypothesis.smooth, hypothesis.samples);
  return estimator.preprocessing.apply(view.rows(whole));
}

std::vector<View> Pipeline::views() const {
  std::vector<View> used;
  std::ranges::transform(models, std::back_inserter(used), &ViewModel::view);
  return used;
}

Inference Pipeline::infer(const Mat& samples, bool thorough) const {
  const Hypothesis first = kind->first_hypothesis(samples, skipped);
  Inference inference{{}, first};
  Row best_weight = Row::Zero(samples.rows());
  // At each sample's best hypothesis, the residual over the usual one, less what its margin
  // excuses.
  Row excess = Row::Constant(samples.rows(), INFINITY);

  const auto weigh = [&](const Hypothesis& hypothesis, const Indices& rows) {
    const Evidence& evidence =
        inference.evidence.emplace_back(evidence_for(*this, hypothesis, rows));
    const auto [mean, weight] = pooled(evidence, gate);
    for (Index k = 0; const Index i : rows) {
      if (weight[k] > best_weight[i]) {
        const float margin = thorough ? 0 : margin_of(mean.scores.row(k));
        inference.best.set_row(i, hypothesis, k);
        best_weight[i] = weight[k];
        excess[i] = std::exp(evidence.features.at("residual")[k]) / (1 + margin * margin / 2);
      }
      ++k;
    }
  };
  weigh(first, all_indices(samples.rows()));
  for (const Correction& correction : kind->corrections(skipped)) {
    Indices rows = all_indices(samples.rows());
    std::erase_if(rows, [&](Index i) { return excess[i] < correction.trigger; });
    if (!rows.empty()) {
      for (const Hypothesis& hypothesis : correction.apply(first.rows(rows))) {
        weigh(hypothesis, rows);
      }
    }
  }
  return inference;
}

Hypothesis Pipeline::best_hypothesis(const Mat& samples) const {
  return fuses() ? infer(samples, true).best : kind->first_hypothesis(samples, skipped);
}

Mat Pipeline::scores(const Mat& samples) const {
  return fuses() ? assess(samples).scores
                 : values().predictor->scores(prepared_as_given(*this, samples));
}

Prediction Pipeline::assess(const Mat& samples) const {
  return fuses() ? fuse(infer(samples).evidence, samples.rows(), gate)
                 : values().predictor->assess(prepared_as_given(*this, samples));
}

} // namespace vicinal
