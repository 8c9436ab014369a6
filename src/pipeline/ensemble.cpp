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
  evidence.worst = Row::Zero(std::ssize(evidence.rows));
  for (const Vote& vote : evidence.votes) {
    if (const Member& member = members[vote.member]; !member.view.kernel) {
      evidence.worst = evidence.worst.cwiseMax(residual(member, vote.opinion));
    }
  }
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

/// A lone value is both.
VICINAL_VECTORISED Eigen::RowVector2f largest_two(const float* values, Index size) {
  float first = -INFINITY;
#pragma omp simd reduction(max : first) simdlen(32)
  for (Index j = 0; j < size; ++j) {
    first = values[j] > first ? values[j] : first;
  }
  float second = -INFINITY;
  int lower = 0;
#pragma omp simd reduction(max : second) reduction(+ : lower) simdlen(32)
  for (Index j = 0; j < size; ++j) {
    const float value = values[j] < first ? values[j] : -INFINITY;
    second = value > second ? value : second;
    lower += values[j] < first ? 1 : 0;
  }
  return {first, lower > 0 && lower == size - 1 ? second : first};
}

/// A weighted mean for each row. It is a running one, since the weights span many magnitudes.
struct Means {
  explicit Means(Index rows) : values(rows, 0), totals(Row::Zero(rows)) {}

  /// A `part` without columns abstains.
  void add(const Indices& rows, const Row& weights, const Mat& part) {
    if (values.cols() == 0) {
      values.setZero(totals.size(), part.cols());
    }
    for (Index k = 0; k < part.rows() && part.cols() > 0; ++k) {
      const Index i = rows[k];
      if (const float total = totals[i] + weights[k]; total > 0) {
        values.row(i) = totals[i] / total * values.row(i) + weights[k] / total * part.row(k);
        totals[i] = total;
      }
    }
  }

  Mat values;
  Row totals;
};

/// Of a `part` of each vote, which is not copied if it is a reference.
template <class Part> Mat gated_mean(const Inference& inference, const Part& part) {
  Means means(inference.count);
  for (const Evidence& one : inference.evidence) {
    for (const Vote& vote : one.votes) {
      means.add(one.rows, vote.weight, part(one, vote));
    }
  }
  return std::move(means.values);
}

const Mat& opinion_values(const Evidence& /*evidence*/, const Vote& vote) {
  return vote.opinion.values;
}

} // namespace

Mat top_two(const Mat& scores) {
  Mat two(scores.rows(), 2);
  for (Index i = 0; i < scores.rows(); ++i) {
    two.row(i) = largest_two(scores.row(i).data(), scores.cols());
  }
  return two;
}

Mat Inference::mean(const std::function<Mat(const Evidence&, const Vote&)>& part) const {
  return gated_mean(*this, part);
}

Mat Inference::values() const { return gated_mean(*this, opinion_values); }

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
    Means means(std::ssize(rows));
    for (const Vote& vote : evidence.votes) {
      means.add(all_indices(std::ssize(rows)), vote.weight, vote.opinion.values);
    }
    const Row& weight = means.totals;
    const Mat two = top_two(means.values);
    for (Index k = 0; k < weight.size(); ++k) {
      if (const Index i = rows[k]; weight[k] > best_weight[i]) {
        const float ratio = std::exp(evidence.residual[k]);
        const float lead = ranks && best == nullptr ? two(k, 0) - two(k, 1) : 0;
        const float margin = two(k, 0) > 0 ? std::min(lead / two(k, 0), 1.0F) : 0;
        const bool is_easy = usual_lead > 0 && lead > easy_lead * usual_lead * ratio * ratio;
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
