#include "pipeline/selection/panel.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "numeric/curves.hpp"
#include "pipeline/selection/softmax.hpp"

#include <set>

// The constants here are empirical, and were chosen together.
namespace vicinal {
namespace {

std::string voter_prefix(const std::string& name) { return "ridge/" + name + "/"; }

std::map<Index, Index> places_of(const Indices& rows) {
  std::map<Index, Index> places;
  for (Index place = 0; const Index row : rows) {
    places.emplace(row, place++);
  }
  return places;
}

/// The rows whose class would still be known without their group.
Indices testable_rows(const Classes& classes) {
  std::vector<std::set<Index>> groups(classes.count);
  Indices rows = all_indices(std::ssize(classes.of));
  for (const Index i : rows) {
    groups[classes.of[i]].insert(classes.group_of(i));
  }
  std::erase_if(rows, [&](Index i) { return groups[classes.of[i]].size() < 2; });
  return rows;
}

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

/// As a share of all the weights. A voter with less is not worth its time.
constexpr float least_useful = 0.02F;

} // namespace

Panel Panel::read(const std::vector<KernelView>& views, const State& arrays, Index features,
                  Index classes) {
  Panel panel;
  for (const KernelView& view : views) {
    if (const State own = arrays.within(voter_prefix(view.name)); own.has("weight")) {
      panel.voters.push_back({{view, own.without({"weight"}), features, classes},
                              std::max(own.get("weight", 1, 1)(0, 0), 0.0F)});
    }
  }
  if (!panel.voters.empty()) {
    panel.alone = std::clamp(arrays.get("ridge/alone", 1, 1)(0, 0), 0.0F, 1.0F);
  }
  return panel;
}

State Panel::state() const {
  State all;
  for (const auto& [model, weight] : voters) {
    all.add(model.state, voter_prefix(model.name));
    all.put(voter_prefix(model.name) + "weight", Mat{{weight}});
  }
  if (!voters.empty()) {
    all.put("ridge/alone", Mat{{alone}});
  }
  return all;
}

Mat Panel::vote(const Mat& samples, Mat scores, const Row& intact) const {
  // A voter's say ends soon after twice its usual variance. The first sees the values themselves,
  // and so any damage: past a wider limit of its own, all lose say.
  constexpr float tolerated = 2;
  constexpr float steepness = 5;
  constexpr float undamaged = 5;
  constexpr float largest_score = 2; // twice that of a sure answer
  if (voters.empty()) {
    return scores;
  }
  Mat whole = interpolated_rows(samples);
  Indices rows = all_indices(samples.rows());
  Row total = Row::Ones(samples.rows());
  Row trust;
  float full_say = std::numeric_limits<float>::min();
  for (const Voter& voter : voters) {
    full_say += voter.weight;
  }
  for (const auto& [model, weight] : voters) {
    if (rows.empty()) {
      break;
    }
    const auto [values, strangeness] = model(whole);
    const bool is_first = trust.size() == 0;
    if (is_first) {
      trust = (strangeness / undamaged).cwiseMax(1).cwiseInverse();
      if (intact.size() > 0) {
        trust.array() *= intact.array().sqrt();
      }
    }
    const Row say =
        weight * trust(rows).array() * (strangeness / tolerated).array().max(1.0F).pow(-steepness);
    scores(rows, Eigen::all) +=
        say.asDiagonal() * values.cwiseMin(largest_score).cwiseMax(-largest_score);
    total(rows) += say;
    if (is_first &&
        std::erase_if(rows, [&](Index i) { return trust[i] * full_say < least_useful; }) > 0) {
      whole = take_rows(whole, rows); // the others would have next to no say on these
    }
  }
  const Row scales = alone + (1 - alone) * (total.array() - 1) / full_say;
  return scales.cwiseQuotient(total).asDiagonal() * scores;
}

PanelFit::PanelFit(std::vector<KernelView> views, const Examples& examples, Indices rows, int seed)
    : rows_(std::move(rows)) {
  // The time grows with the cube of the centres, and each class needs a few.
  constexpr Index least_centres = 400;
  constexpr Index centres_per_class = 3;
  constexpr Index most_classes = 300;
  constexpr std::size_t fewest_tested = 4;
  const Classes classes = examples.classes.subset(rows_);
  if (views.empty() || classes.count > most_classes) {
    return;
  }
  Indices judged = testable_rows(classes);
  const bool has_evidence = judged.size() >= fewest_tested;
  Random random(seed);
  const Indices centres =
      dealt_rows(classes, std::max(least_centres, centres_per_class * classes.count), random);
  const Mat samples = take_rows(examples.samples, rows_);
  if (!has_evidence) {
    judged.clear();
  }
  // What one sample of each class shows counts for less, the more of them can be tested.
  const Mat one_of_each = take_rows(samples, dealt_rows(classes, classes.count, random));
  const auto share = static_cast<float>(classes.count) / static_cast<float>(rows_.size());
  for (KernelView& view : views) {
    const float shown = view.untested_prior(one_of_each);
    view.prior = has_evidence ? std::max(view.prior, share * shown) : shown;
  }
  std::erase_if(views, [&](const KernelView& view) {
    return !has_evidence && !(view.prior >= least_useful);
  });
  judged_ = take(rows_, judged);
  const Mat targets = classes.indicator();
  const auto groups = group_members(classes);

  std::vector<std::optional<KernelModel>> models(views.size());
  left_out_.resize(views.size());
  losses_.resize(has_evidence ? views.size() : 0);
  parallel_for(std::ssize(views), [&](Index v) {
    auto [model, left_out] =
        KernelModel::fit(views[v], samples, {targets, groups, judged, centres}, seed);
    if (has_evidence) {
      losses_[v] = brier_losses(take_rows(left_out.values, judged), take(classes.of, judged));
    }
    models[v] = std::move(model);
    left_out_[v] = std::move(left_out.values);
  });
  for (std::size_t v = 0; v < views.size(); ++v) {
    panel.voters.push_back({std::move(*models[v]), views[v].prior});
  }
}

Mat PanelFit::weigh(const Indices& rows, const Mat& scores, const Indices& truth) {
  // Few samples leave the weights near their priors, as if each voter had made so many mistakes.
  constexpr double doubt = 1.5;
  constexpr double power = 3;
  if (losses_.empty()) {
    return scores;
  }
  const auto mean_without = [&](const Eigen::ArrayXd& losses, double sum, Index place) {
    const bool has_it = place < losses.size() && losses.size() > 1;
    return (sum - (has_it ? losses[place] : 0)) /
               static_cast<double>(losses.size() - (has_it ? 1 : 0)) +
           doubt / static_cast<double>(judged_.size());
  };
  const Eigen::ArrayXd own = brier_losses(scores, truth);
  const double own_sum = own.sum();
  const auto places = places_of(judged_);
  // The last row leaves no sample out.
  Mat weights(scores.rows() + 1, std::ssize(losses_));
  for (Index v = 0; v < weights.cols(); ++v) {
    const double sum = losses_[v].sum();
    for (Index i = 0; i < weights.rows(); ++i) {
      const bool is_judged = i < scores.rows() && places.contains(rows[i]);
      const double lead =
          mean_without(own, own_sum, i) /
          mean_without(losses_[v], sum, is_judged ? places.at(rows[i]) : losses_[v].size());
      weights(i, v) = panel.voters[v].weight * static_cast<float>(std::pow(lead, power));
    }
    panel.voters[v].weight = weights(scores.rows(), v);
  }
  Mat voted = vote(rows, scores, weights);
  panel.alone = std::min(calibrated_inverse_temperature(scores, truth) /
                             calibrated_inverse_temperature(voted, truth),
                         1.0F);

  const float total = 1 + weights.bottomRows(1).sum();
  for (Index v = weights.cols() - 1; v > 0; --v) { // the first tells of damage
    if (panel.voters[v].weight < least_useful * total) {
      panel.voters.erase(panel.voters.begin() + v);
      left_out_.erase(left_out_.begin() + v);
      losses_.erase(losses_.begin() + v);
    }
  }
  return voted;
}

Mat PanelFit::vote(const Indices& rows, const Mat& scores) const {
  return vote(rows, scores,
              Mat::NullaryExpr(scores.rows(), std::ssize(losses_),
                               [&](Index, Index v) { return panel.voters[v].weight; }));
}

Mat PanelFit::vote(const Indices& rows, Mat scores, const Mat& weights) const {
  const auto places = places_of(rows_);
  for (Index i = 0; i < scores.rows(); ++i) {
    if (const auto place = places.find(rows[i]); place != places.end()) {
      for (Index v = 0; v < weights.cols(); ++v) {
        scores.row(i) += weights(i, v) * left_out_[v].row(place->second);
      }
      scores.row(i) /= 1 + weights.row(i).sum();
    }
  }
  return scores;
}

Eigen::ArrayXd PanelFit::best_losses() const {
  return losses_.empty()
             ? Eigen::ArrayXd()
             : std::ranges::min(losses_, {}, [](const Eigen::ArrayXd& own) { return own.mean(); });
}

} // namespace vicinal
