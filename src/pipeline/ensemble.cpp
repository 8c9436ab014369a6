#include "pipeline/ensemble.hpp"

#include "base/message.hpp"

#include <numbers>

namespace vicinal {
namespace {

float value_or_zero(const std::map<std::string, float>& values, const std::string& name) {
  constexpr float largest = 1e6F; // whatever a model file holds, sums of these stay finite
  const auto found = values.find(name);
  return found != values.end() ? std::clamp(found->second, -largest, largest) : 0;
}

Row linear_form(const Gate& gate, const Features& features, Index rows) {
  Row sum = Row::Zero(rows);
  for (const auto& [name, values] : features) {
    sum += value_or_zero(gate.coefficients, name) * values;
  }
  return sum;
}

Row log_ratio(const Row& values, float usual) {
  constexpr float least = 1e-3F; // an exact match would else outweigh all other evidence
  // Eigen's 32-bit functions would round a value by its place in the batch.
  return (values.array().max(least) / usual).cast<double>().log().cast<float>();
}

std::string name_of(Step step) {
  return step == Step::nothing ? "given" : words_of(step).at(static_cast<std::size_t>(step));
}

/// Sets the evidence's means over the members.
void average_residuals(const std::vector<Member>& members, Evidence& evidence) {
  const auto mean = [&](const auto& counts, const auto& value) {
    Row sum = Row::Zero(std::ssize(evidence.rows));
    float total = std::numeric_limits<float>::min();
    for (const Vote& vote : evidence.votes) {
      if (const Member& member = members[vote.member]; counts(member.view)) {
        sum += member.attention * value(member, vote.opinion);
        total += member.attention;
      }
    }
    return Row(sum / total);
  };
  const auto residual = [](const Member& member, const Opinion& opinion) {
    return log_ratio(opinion.residual, member.usual_residual);
  };
  evidence.residual = mean([](const View& view) { return view.spatial; }, residual);
  // Where each column has its own scale, one value in a column that hardly varied may seem huge.
  evidence.variance = mean(
      [](const View&) { return true; },
      [&](const Member& member, const Opinion& opinion) {
        const bool is_touchy = member.view.kernel && member.view.kernel->deviation_floor == 0.0F &&
                               !member.view.spatial;
        constexpr float most_times_usual = 4;
        return Row(
            residual(member, opinion).cwiseMin(is_touchy ? std::log(most_times_usual) : INFINITY));
      });
  evidence.gap = mean([](const View& view) { return !view.kernel; },
                      [](const Member&, const Opinion& opinion) {
                        return Row(log_ratio(1 - opinion.familiarity.array(), 1) -
                                   log_ratio(opinion.familiarity, 1));
                      });
}

Features features_of(const Member& member, const Opinion& opinion, const Hypothesis& hypothesis,
                     const Row& mean_residual) {
  const Row residual = log_ratio(opinion.residual, member.usual_residual);
  const Mat two = top_two(opinion.values);
  const Row lead = (two.col(0) - two.col(1)).cwiseMin(1.0F);
  const std::string view = member.view.kernel ? "ridge" : member.view.name;
  Features features{{view + ".noise", hypothesis.noise},
                    {view + ".residual", residual - mean_residual}};
  if (member.view.kernel) {
    // A sample is no surer for being very usual, and is suspect only past twice the usual variance.
    features["ridge.variance"] = (2 * residual).cwiseMax(std::log(0.7F));
    features["ridge.excess"] = (2 * residual.array() - std::numbers::ln2_v<float>).max(0.0F);
    features["ridge.damage"] = mean_residual.cwiseMax(0);
  } else {
    features["familiarity"] = log_ratio(opinion.familiarity, member.usual_familiarity);
    features["lead"] = lead;
    features["view.residual"] = residual - mean_residual;
  }
  if (const std::string step = name_of(hypothesis.step); hypothesis.step != Step::nothing) {
    constexpr float clear = 0.25F; // a still greater lead shows no more that the step was needed
    features[step] = features[concat(step, ".", view)] = Row::Ones(residual.size());
    features[step + ".lead"] = lead.cwiseMin(clear);
  } else {
    features["given.lead"] = lead;
  }
  return features;
}

/// On those rows of the `first` hypothesis. Where a correction changed nothing, the votes that were
/// `given` on that one serve again.
std::vector<Vote> votes_on(const std::vector<Member>& members, const Hypothesis& hypothesis,
                           const Indices& rows, const Hypothesis& first,
                           const std::vector<Vote>& given) {
  const auto is_blind = [&](const Member& one) { return one.view.blind_after == hypothesis.step; };
  const bool has_sight = std::ranges::any_of(
      members, [&](const Member& one) { return one.view.spatial && !is_blind(one); });
  Indices changed = all_indices(std::ssize(rows));
  std::erase_if(changed, [&](Index k) {
    return hypothesis.samples.row(k) == first.samples.row(rows[k]) &&
           hypothesis.smooth.row(k) == first.smooth.row(rows[k]);
  });
  const Hypothesis own = hypothesis.rows(changed);
  std::vector<Vote> votes;
  for (const Vote& before : given) {
    if (const Member& member = members[before.member]; !has_sight || !is_blind(member)) {
      Opinion& opinion = votes.emplace_back(Vote{before.member, before.opinion.rows(rows)}).opinion;
      if (!changed.empty()) {
        opinion.set_rows(changed, member.ask(own));
      }
    }
  }
  return votes;
}

/// Each sample's total weight, and the weighted sum of its votes.
std::pair<Row, Mat> weighted_sums(const std::vector<Vote>& votes) {
  Row weight = Row::Zero(votes[0].weight.size());
  Mat sums = 0 * votes[0].opinion.values;
  for (const Vote& vote : votes) {
    weight += vote.weight;
    sums += vote.weight.asDiagonal() * vote.opinion.values;
  }
  return {std::move(weight), std::move(sums)};
}

} // namespace

Mat top_two(const Mat& scores) {
  Mat two(scores.rows(), 2);
  Row rest;
  for (Index i = 0; i < scores.rows(); ++i) {
    rest = scores.row(i);
    two(i, 0) = rest.maxCoeff();
    *std::ranges::find(rest.begin(), rest.end() - 1, two(i, 0)) = rest.minCoeff();
    two(i, 1) = rest.maxCoeff();
  }
  return two;
}

Mat Inference::mean(const std::function<Mat(const Evidence&, const Vote&)>& part) const {
  if (evidence.size() == 1 && evidence[0].votes.size() == 1) {
    return part(evidence[0], evidence[0].votes[0]);
  }
  MatD sums(count, 0);
  Eigen::ArrayXd totals = Eigen::ArrayXd::Zero(count);
  for (const Evidence& one : evidence) {
    for (const Vote& vote : one.votes) {
      const Mat own = part(one, vote);
      if (sums.cols() == 0) {
        sums.setZero(count, own.cols());
      }
      for (Index k = 0; k < own.rows() && own.cols() > 0; ++k) {
        sums.row(one.rows[k]) += vote.weight[k] * own.row(k).cast<double>();
        totals[one.rows[k]] += vote.weight[k];
      }
    }
  }
  return (sums.array().colwise() / totals).cast<float>();
}

Mat Inference::values() const {
  return mean([](const Evidence&, const Vote& vote) { return vote.opinion.values; });
}

Evidence Ensemble::weighed(const Hypothesis& hypothesis, Indices rows,
                           std::vector<Vote> votes) const {
  constexpr float largest_exponent = 40; // such weights still fit in 32 bits
  const Index count = std::ssize(rows);
  const std::string step = name_of(hypothesis.step);
  Evidence evidence{std::move(rows),  {},
                    std::move(votes), hypothesis.step,
                    hypothesis.noise, hypothesis.poses.rowwise().norm()};
  average_residuals(members, evidence);
  evidence.features = {{step + ".noise", hypothesis.noise}, {"residual", evidence.residual}};
  for (const auto& [name, values] : hypothesis.features) {
    evidence.features[concat(step, ".", name)] = values;
  }
  const Row shared =
      linear_form(gate, evidence.features, count).array() - value_or_zero(gate.log_penalties, step);
  for (Vote& vote : evidence.votes) {
    const Member& member = members[vote.member];
    vote.features = features_of(member, vote.opinion, hypothesis, evidence.residual);
    const Row exponent = shared + linear_form(gate, vote.features, count);
    vote.weight =
        member.weight * exponent.array().min(largest_exponent).max(-largest_exponent).exp();
  }
  return evidence;
}

Inference Ensemble::operator()(const Mat& samples) const {
  const Hypothesis first = kind->first_hypothesis(samples, skipped);
  return infer(first, votes(first));
}

std::vector<Vote> Ensemble::votes(const Hypothesis& hypothesis) const {
  std::vector<Vote> all;
  all.reserve(members.size());
  for (const Member& member : members) {
    all.push_back({std::ssize(all), member.ask(hypothesis)});
  }
  return all;
}

Inference Ensemble::infer(const Hypothesis& first, std::vector<Vote> first_votes,
                          Hypothesis* best) const {
  // A query is easy if it leads by this share of the usual lead, times its variance over the usual.
  constexpr float easy_lead = 0.3F;
  const Index count = first.samples.rows();
  const std::vector<Correction> corrections = kind->corrections(skipped);
  Inference inference{count};
  Row best_weight = Row::Zero(count);
  // At each sample's best hypothesis, the residual over the usual one, less what its lead excuses.
  Row excess = Row::Constant(count, INFINITY);
  const auto consider = [&](const Hypothesis& hypothesis, const Indices& rows,
                            std::vector<Vote> votes) {
    const Evidence& evidence =
        inference.evidence.emplace_back(weighed(hypothesis, rows, std::move(votes)));
    if (corrections.empty()) {
      return;
    }
    const auto [weight, sums] = weighted_sums(evidence.votes);
    const Mat two = top_two(sums);
    for (Index k = 0; k < weight.size(); ++k) {
      if (const Index i = rows[k]; weight[k] > best_weight[i]) {
        const float ratio = std::exp(evidence.residual[k]);
        const float lead = ranks && best == nullptr ? two(k, 0) - two(k, 1) : 0;
        const float margin = two(k, 0) > 0 ? std::min(lead / two(k, 0), 1.0F) : 0;
        const bool is_easy =
            usual_lead > 0 && lead / weight[k] > easy_lead * usual_lead * ratio * ratio;
        best_weight[i] = weight[k];
        excess[i] = is_easy ? 0 : ratio / (1 + margin * margin / 2);
        if (best != nullptr) {
          best->set_row(i, hypothesis, k);
        }
      }
    }
  };
  consider(first, all_indices(count), std::move(first_votes));
  for (const Correction& correction : corrections) {
    Indices rows = all_indices(count);
    std::erase_if(rows, [&](Index i) {
      return excess[i] < correction.trigger ||
             (correction.applies && !correction.applies(first.samples.row(i)));
    });
    for (const Hypothesis& hypothesis :
         rows.empty() ? std::vector<Hypothesis>() : correction.apply(first.rows(rows))) {
      consider(hypothesis, rows,
               votes_on(members, hypothesis, rows, first, inference.evidence[0].votes));
    }
  }
  return inference;
}

Hypothesis Ensemble::best_hypothesis(const Mat& samples) const {
  const Hypothesis first = kind->first_hypothesis(samples, skipped);
  Hypothesis best = first;
  if (!kind->corrections(skipped).empty()) {
    std::ignore = infer(first, votes(first), &best);
  }
  return best;
}

} // namespace vicinal
