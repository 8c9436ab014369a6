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

Viewed in_views(const Pipeline& pipeline, Hypothesis hypothesis) {
  std::vector<Mat> by_view;
  for (const ViewModel& model : pipeline.models) {
    const bool is_blind = model.view.blind_after == hypothesis.step && pipeline.models.size() > 1;
    by_view.push_back(is_blind ? Mat() : model.prepared(hypothesis));
  }
  return {std::move(hypothesis), std::move(by_view)};
}

Evidence evidence_for(const Pipeline& pipeline, const Viewed& seen, const Indices& rows) {
  const Hypothesis& hypothesis = seen.hypothesis;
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
  for (std::size_t v = 0; const ViewModel& model : pipeline.models) {
    const Mat& prepared = seen.by_view[v++];
    if (prepared.size() == 0) {
      continue;
    }
    const Prediction found = model.estimator.predictor->assess(prepared);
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

Viewed Viewed::rows(const Indices& chosen) const {
  Viewed some{hypothesis.rows(chosen), {}};
  std::ranges::transform(by_view, std::back_inserter(some.by_view),
                         [&](const Mat& all) { return take_rows(all, chosen); });
  return some;
}

Viewed Pipeline::first_look(const Mat& samples) const {
  return in_views(*this, kind->first_hypothesis(samples, skipped));
}

Inference Pipeline::infer(const Viewed& first, bool thorough) const {
  const Mat& samples = first.hypothesis.samples;
  Inference inference{{}, first.hypothesis};
  Row best_weight = Row::Zero(samples.rows());
  // At each sample's best hypothesis, the residual over the usual one, less what its margin
  // excuses.
  Row excess = Row::Constant(samples.rows(), INFINITY);

  const auto weigh = [&](const Viewed& seen, const Indices& rows) {
    const Evidence& evidence = inference.evidence.emplace_back(evidence_for(*this, seen, rows));
    const auto [mean, weight] = pooled(evidence, gate);
    for (Index k = 0; const Index i : rows) {
      if (weight[k] > best_weight[i]) {
        const float margin = thorough ? 0 : margin_of(mean.scores.row(k));
        inference.best.set_row(i, seen.hypothesis, k);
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
      for (Hypothesis& hypothesis : correction.apply(first.hypothesis.rows(rows))) {
        weigh(in_views(*this, std::move(hypothesis)), rows);
      }
    }
  }
  return inference;
}

Hypothesis Pipeline::best_hypothesis(const Mat& samples) const {
  return fuses() ? infer(first_look(samples), true).best : kind->first_hypothesis(samples, skipped);
}

Mat Pipeline::scores(const Mat& samples) const {
  return fuses() ? assess(samples).scores
                 : values().predictor->scores(first_look(samples).by_view.front());
}

Prediction Pipeline::assess(const Viewed& first) const {
  return fuses() ? fuse(infer(first).evidence, first.hypothesis.samples.rows(), gate)
                 : values().predictor->assess(first.by_view.front());
}

} // namespace vicinal
