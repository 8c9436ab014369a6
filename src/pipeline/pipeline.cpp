#include "pipeline/pipeline.hpp"

namespace vicinal {
namespace {

/// 0 if two classes tie for first place, and 1 if the second has no score.
float margin_of(Row scores) {
  Index best = 0;
  const float top = scores.maxCoeff(&best);
  scores[best] = 0;
  return top > 0 ? 1 - scores.maxCoeff() / top : 0;
}

Row log_ratio(const Row& values, float usual) { return (values.array().max(1e-3F) / usual).log(); }

/// Resampling blurs a sample and loses its rim, and that makes it no stranger.
Prediction forgiving_moves(Prediction prediction, const Mat& poses) {
  const Row share = 1 - 0.18F * (poses.rowwise().norm().array() / 0.06F).square().min(1.0F);
  auto familiarity = prediction.familiarity.array();
  familiarity /= familiarity + share.array() * (1 - familiarity);
  prediction.residual = share.cwiseProduct(prediction.residual.cwiseMin(1.0F));
  return prediction;
}

Evidence evidence_for(const Pipeline& pipeline, const Hypothesis& hypothesis, const Indices& rows,
                      const Correction& correction) {
  Evidence evidence{correction.name, rows, {}};
  Row residual = Row::Zero(std::ssize(rows));
  float spatial_weight = 1e-9F;
  for (const ViewModel& model : pipeline.models) {
    if (model.view.blind_after == correction.step && pipeline.models.size() > 1) {
      continue;
    }
    const Prediction found = model.estimator.predictor->assess(model.prepared(hypothesis));
    const Features features{{"familiarity", log_ratio(found.familiarity, model.usual_familiarity)},
                            {model.view.name + ".noise", hypothesis.noise}};
    evidence.views.push_back({model.weight, features, forgiving_moves(found, hypothesis.poses)});
    if (model.view.spatial) {
      residual += model.weight * log_ratio(found.residual, model.usual_residual);
      spatial_weight += model.weight;
    }
  }
  evidence.features["residual"] = residual / spatial_weight;
  if (!correction.name.empty()) {
    evidence.features[correction.name] = Row::Ones(std::ssize(rows));
    evidence.features[correction.name + ".noise"] = hypothesis.noise;
  }
  for (const auto& [name, values] : hypothesis.features) {
    evidence.features[correction.name + "." + name] = values;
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
  Row total_weight = Row::Zero(samples.rows());
  // At each sample's best hypothesis, the residual over the usual one, less what its margin
  // excuses.
  Row excess = Row::Constant(samples.rows(), INFINITY);

  std::vector<Correction> corrections = kind->corrections();
  std::erase_if(corrections, [&](const Correction& one) { return one.step == skipped; });
  corrections.insert(corrections.begin(), {"", Step::nothing, 0, std::identity()});
  for (const Correction& correction : corrections) {
    Indices rows = all_indices(samples.rows());
    std::erase_if(rows, [&](Index i) { return excess[i] < correction.trigger; });
    if (rows.empty()) {
      continue;
    }
    const Hypothesis hypothesis = correction.apply(first.rows(rows));
    const Evidence& evidence =
        inference.evidence.emplace_back(evidence_for(*this, hypothesis, rows, correction));
    const auto [mean, weight] = pooled(evidence, gate);
    for (Index k = 0; const Index i : rows) {
      if (weight[k] > total_weight[i]) {
        const float margin = thorough ? 0 : margin_of(mean.scores.row(k));
        inference.best.set_row(i, hypothesis, k);
        excess[i] = std::exp(evidence.features.at("residual")[k]) / (1 + margin * margin / 2);
      }
      total_weight[i] += weight[k++];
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
