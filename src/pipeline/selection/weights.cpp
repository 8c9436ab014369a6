#include "pipeline/selection/weights.hpp"

#include "base/parallel.hpp"
#include "pipeline/selection/folds.hpp"
#include "pipeline/selection/softmax.hpp"

namespace vicinal {
namespace {

/// As a share of the weights, below which a member is not worth its time.
constexpr float least_useful = 0.03F;

/// Up to `most` rows, taken from each class in turn, and in their order.
Indices dealt_rows(const Classes& classes, Index most, Random& random) {
  std::vector<std::pair<Index, Index>> turns;
  for (const Indices& members : classes.members()) {
    for (Index turn = 0; const Index row : random.shuffled(members)) {
      turns.emplace_back(turn++, row);
    }
  }
  std::ranges::sort(turns);
  Indices rows;
  for (Index k = 0; k < std::min(most, std::ssize(turns)); ++k) {
    rows.push_back(turns[k].second);
  }
  std::ranges::sort(rows);
  return rows;
}

/// A column for each of the candidate's models. Row i leaves out sample i, and the last row none.
MatD weights_by_loss(const Candidate& candidate, const Indices& truth, float prior) {
  // Few samples leave the weights near their priors, as if each model had made so many mistakes.
  constexpr double pseudo_count = 1.5;
  constexpr double power = 2;
  const Index count = candidate.residual.size();
  MatD weights = (prior * candidate.priors).cast<double>().replicate(count + 1, 1);
  for (Index k = 0; k < weights.cols() && !truth.empty(); ++k) {
    Eigen::ArrayXd losses = Eigen::ArrayXd::Zero(count + 1);
    losses.head(count) = brier_losses(candidate.values[k], truth);
    weights.col(k).array() *= ((losses.sum() - losses + pseudo_count) / count).pow(-power);
  }
  return weights;
}

/// Stacking: a multinomial fit moves the weights towards models that mend each other's mistakes.
void stack(const std::vector<Candidate>& candidates, const Indices& truth,
           std::vector<MatD>& weights) {
  constexpr float stiffness = 1.5F;
  std::vector<Mat> terms;
  RowD before(0);
  for (std::size_t m = 0; m < candidates.size(); ++m) {
    terms.insert(terms.end(), candidates[m].values.begin(), candidates[m].values.end());
    before.conservativeResize(std::ssize(terms));
    before.tail(weights[m].cols()) = weights[m].bottomRows(1);
  }
  const Row priors = (before / before.sum()).cast<float>().cwiseMax(1e-12F);
  const RowD factors =
      fit_softmax(terms, truth, priors, stiffness).cwiseQuotient(priors).cast<double>();
  for (Index first = 0; MatD & own : weights) {
    own.array().rowwise() *= factors.segment(first, own.cols()).array();
    first += own.cols();
  }
}

/// Where no sample is of a known class, one that is should be explained far better than they are.
void set_usual_values(Candidate& candidate, bool is_tested) {
  constexpr float least = 1e-3F;
  constexpr float of_strangers = 0.3F;
  Member& member = candidate.member;
  if (!member.view.kernel && candidate.residual.size() > 0) {
    member.usual_familiarity = std::max(quantile(candidate.familiarity, 0.5F), least);
    // A method that knows no residual has one of 1, so that its queries are corrected.
    const bool is_plain = !is_tested || !member.expert->takes_gaps;
    member.usual_residual =
        std::max((is_plain ? of_strangers : 1) * quantile(candidate.residual, 0.5F), least);
  }
}

} // namespace

std::vector<Candidate> fit_class_ridges(std::vector<View> views, const Hypothesis& samples,
                                        const Classes& classes, int seed) {
  // The time grows with the cube of the centres, and each class needs a few.
  constexpr Index least_centres = 400;
  constexpr Index centres_per_class = 3;
  constexpr Index most_classes = 300;
  constexpr std::size_t fewest_tested = 4;
  if (views.empty() || classes.count > most_classes) {
    return {};
  }
  Indices judged = testable_rows(classes);
  judged.resize(judged.size() >= fewest_tested ? judged.size() : 0);
  Random random(seed);
  const Indices centres =
      dealt_rows(classes, std::max(least_centres, centres_per_class * classes.count), random);
  // What one sample of each class shows counts for less, the more of them can be tested.
  const Mat one_of_each = take_rows(samples.smooth, dealt_rows(classes, classes.count, random));
  const auto share = static_cast<float>(classes.count) / static_cast<float>(classes.of.size());
  for (View& view : views) {
    const float shown = view.one_shot_weight ? view.one_shot_weight(one_of_each) : 0;
    view.prior = judged.empty() ? shown : std::max(view.prior, share * shown);
  }
  std::erase_if(views, [](const View& view) { return !(view.prior >= least_useful); });
  const Mat targets = classes.indicator();
  const auto groups = classes.group_members();
  std::vector<Candidate> candidates(views.size());
  parallel_for(std::ssize(views), [&](Index v) {
    candidates[v] = fit_ridge(views[v], samples, {targets, groups, judged, centres}, seed);
  });
  return candidates;
}

Inference weigh_members(Ensemble& ensemble, std::vector<Candidate> candidates,
                        const Indices& truth) {
  // The mean of the method's views, beside which the others' priors are set.
  constexpr float method_prior = 0.3F;
  constexpr double least_for_values = 0.1; // under noise they may be all that is left
  const Index count = candidates[0].residual.size();
  const Index size = std::ssize(candidates);
  const Index coded = std::ranges::count_if(
      candidates, [](const Candidate& one) { return !one.member.view.kernel; });
  float priors = 0;
  for (const Candidate& one : std::span(candidates).first(coded)) {
    priors += one.member.view.prior / (method_prior * static_cast<float>(coded));
  }
  const bool is_alone = size == 1 && candidates[0].priors.size() == 1;
  std::vector<MatD> by_model(size);
  MatD weights(count + 1, size);
  parallel_for(size, [&](Index m) {
    set_usual_values(candidates[m], !truth.empty());
    const float prior = candidates[m].member.view.prior / (m < coded ? priors : 1);

    by_model[m] = weights_by_loss(candidates[m], is_alone ? Indices() : truth, prior);
  });
  if (!truth.empty() && !is_alone) {
    stack(candidates, truth, by_model);
  }
  for (Index m = 0; m < size; ++m) {
    weights.col(m) = by_model[m].rowwise().sum();
    by_model[m].array().colwise() /= weights.col(m).array();
  }
  weights.col(0) =
      weights.col(0).cwiseMax(least_for_values * weights.leftCols(coded).rowwise().sum());
  weights.array().colwise() /= weights.rowwise().sum().array().eval();

  ensemble.members.clear();
  std::vector<Vote> votes;
  Indices kept;
  for (Index m = 0; m < size; ++m) {
    auto& [member, values, shares, familiarity, residual] = candidates[m];
    // The method's views are all that is left of a damaged query, however little they weigh.
    const double share = weights(count, m) / (m < coded ? weights.row(count).head(coded).sum() : 1);
    if (share < least_useful) {
      continue;
    }
    const Mat own = by_model[m].cast<float>();
    const auto mixed = member.expert->mixed(own.row(count));
    member.expert = mixed ? mixed : member.expert;
    member.weight = member.attention = std::max(static_cast<float>(weights(count, m)), 1e-12F);
    Mat sum = 0 * values[0];
    for (Index k = 0; k < own.cols(); ++k) {
      sum += own.col(k).head(count).asDiagonal() * values[k];
    }
    votes.push_back({std::ssize(kept), {sum, familiarity, residual}});
    ensemble.members.push_back(member);
    kept.push_back(m);
  }
  Evidence evidence = ensemble.weighed(Hypothesis::of(Mat(count, 0)), all_indices(count), votes);
  for (Vote& vote : evidence.votes) {
    const auto own = weights.col(kept[vote.member]);
    vote.weight.array() *= (own.head(count) / own[count]).cast<float>().transpose().array();
  }
  return {count, {evidence}};
}

} // namespace vicinal
