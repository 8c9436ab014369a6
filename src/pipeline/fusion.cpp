#include "pipeline/fusion.hpp"

namespace vicinal {
namespace {

float value_or_zero(const std::map<std::string, float>& values, const std::string& name) {
  constexpr float largest = 1e6F; // whatever a model file holds, sums of these stay finite
  return values.contains(name) ? std::clamp(values.at(name), -largest, largest) : 0;
}

Row linear_form(const Gate& gate, const Features& features, Index rows) {
  Row sum = Row::Zero(rows);
  for (const auto& [name, values] : features) {
    sum += value_or_zero(gate.coefficients, name) * values;
  }
  return sum;
}

Prediction divided(Prediction sums, const Row& weights) {
  sums.scores.array().colwise() /= weights.transpose().array();
  sums.familiarity.array() /= weights.array();
  sums.residual.array() /= weights.array();
  return sums;
}

} // namespace

std::pair<Prediction, Row> pooled(const Evidence& evidence, const Gate& gate) {
  constexpr float largest_exponent = 40; // sums of such weights still fit in 32 bits
  const Index rows = std::ssize(evidence.rows);
  const Row log_prior = linear_form(gate, evidence.features, rows).array() -
                        value_or_zero(gate.log_penalties, evidence.correction);
  Row total = Row::Zero(rows);
  Prediction mean{Mat::Zero(rows, evidence.views.front().prediction.scores.cols()), total, total};
  for (const auto& [view_weight, features, prediction] : evidence.views) {
    const Row exponent = log_prior + linear_form(gate, features, rows);
    const Row weight =
        view_weight * exponent.array().min(largest_exponent).max(-largest_exponent).exp();
    mean.scores += weight.asDiagonal() * prediction.scores;
    mean.familiarity += weight.cwiseProduct(prediction.familiarity);
    mean.residual += weight.cwiseProduct(prediction.residual);
    total += weight;
  }
  return {divided(mean, total), total};
}

Prediction fuse(const std::vector<Evidence>& evidence, Index rows, const Gate& gate) {
  Row total = Row::Zero(rows);
  Prediction fused{Mat::Zero(rows, evidence.front().views.front().prediction.scores.cols()), total,
                   total};
  Row as_given = Row::Zero(rows);
  Row most_familiar = Row::Zero(rows);
  Row least_residual = Row::Ones(rows);
  for (const Evidence& one : evidence) {
    const auto [mean, weight] = pooled(one, gate);
    for (Index k = 0; const Index i : one.rows) {
      fused.scores.row(i) += weight[k] * mean.scores.row(k);
      fused.familiarity[i] += weight[k] * mean.familiarity[k];
      fused.residual[i] += weight[k] * mean.residual[k];
      most_familiar[i] = std::max(most_familiar[i], mean.familiarity[k]);
      least_residual[i] = std::min(least_residual[i], mean.residual[k]);
      as_given[i] += one.correction == "given" ? weight[k] : 0;
      total[i] += weight[k++];
    }
  }
  fused = divided(fused, total);
  fused.intact = as_given.cwiseQuotient(total);
  return gate.is_lenient ? Prediction{fused.scores, most_familiar, least_residual, fused.intact}
                         : fused;
}

} // namespace vicinal
