#include "tasks/classify/pool/spreading.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"
#include "numeric/neighbours.hpp"
#include "pipeline/selection/softmax.hpp"

namespace vicinal {
namespace {

Indices rows_of(const Classes& classes, bool labelled) {
  Indices rows = all_indices(std::ssize(classes.of));
  std::erase_if(rows, [&](Index i) { return (classes.of[i] != no_class) != labelled; });
  return rows;
}

/// Each row sums to 1, after each column is divided by that power of its sum.
Mat as_shares(Mat masses, float power) {
  masses.array().rowwise() /= masses.colwise().sum().array().pow(power).eval();
  masses.array().colwise() /= masses.rowwise().sum().array().eval();
  return masses;
}

/// The lead of each row's largest share over its second largest.
Row leads(Mat shares) {
  Row found(shares.rows());
  for (Index i = 0; i < found.size(); ++i) {
    const float top = std::exchange(shares(i, argmax(shares, i)), 0);
    found[i] = top - shares.row(i).maxCoeff();
  }
  return found;
}

/// The labelled rows, and that part of each class's guesses which lead by most.
Indices surest(const Mat& shares, const Classes& given, const Classes& guessed, float part) {
  Row lead = leads(shares);
  lead(rows_of(given, true)).setConstant(2);
  Indices sure;
  for (Indices& members : guessed.members()) {
    std::ranges::stable_sort(members, std::greater(), [&](Index i) { return lead[i]; });
    for (Index k = 0; k < std::ssize(members); ++k) {
      if (lead[members[k]] > 1 ||
          static_cast<float>(k) + 0.5F < part * static_cast<float>(members.size())) {
        sure.push_back(members[k]);
      }
    }
  }
  return sure;
}

/// Kernel ridge regression on some rows. Each of those is scored from the others alone, so that no
/// guess confirms itself.
Mat kernel_scores(const Mat& places, const Indices& rows, const Classes& classes, float evenness) {
  constexpr float ridge = 0.15F; // more forgives wrong guesses, and blurs the classes' borders
  constexpr Index rows_per_task = 512;
  const Mat centres = take_rows(places, rows);
  const NeighbourSearch search(centres);
  // Points that lie densely along a curve need a kernel that can follow it.
  Mat between = search.squared_distances(centres);
  between.diagonal().setConstant(INFINITY);
  // The kernel's exponent at the usual squared gap to the nearest centre, so γ is 0.5 to 200.
  constexpr float fall = 0.02F;
  constexpr float least_gap = 1e-4F;
  constexpr float most_gap = 0.04F;
  const float gamma =
      fall / std::clamp(quantile(between.rowwise().minCoeff(), 0.5F), least_gap, most_gap);
  const auto kernel = [&](const MatRef& some) {
    return Mat((search.squared_distances(some).array() * -gamma).exp());
  };
  const Row weights = classes.sizes().array().max(1.0F).pow(-evenness);
  const Mat targets = Mat(classes.indicator()) * weights.asDiagonal();
  const Mat inverse = Cholesky(kernel(centres), ridge).inverse();
  const Mat dual = times(inverse, targets);
  Mat scores(places.rows(), classes.count);
  parallel_chunks(places.rows(), rows_per_task, [&](Index first, Index size) {
    scores.middleRows(first, size) = times(kernel(places.middleRows(first, size)), dual);
  });
  scores(rows, Eigen::all) = targets - inverse.diagonal().cwiseInverse().asDiagonal() * dual;
  return scores;
}

/// Up to about that many of the rows, with some of every class.
Indices thinned(const Indices& rows, const Classes& classes, Index most, Random& random) {
  Indices kept;
  for (const Indices& members : classes.subset(rows).members()) {
    const Index share = 1 + std::ssize(members) * most / std::ssize(rows);
    std::ranges::copy(take(rows, random.choose(members, share)), std::back_inserter(kept));
  }
  return kept;
}

} // namespace

Classes completed_classes(const Mat& shares, Classes given) {
  for (const Index i : rows_of(given, false)) {
    given.of[i] = argmax(shares, i);
  }
  return given;
}

Mat class_shares(const PoolGraph& graph, const Classes& given, const Prior& prior, Random& random) {
  // Empirical constants. A few labels must walk far, and then every sample has a belief near by.
  constexpr float label_reach = 0.98F;
  constexpr float belief_reach = 0.7F;
  constexpr int rounds = 5;
  // The share of the guesses that serve as labels in the first round, and its growth.
  constexpr float first_part = 0.3F;
  constexpr float growth = 0.5F;
  constexpr float shrinkage = 0.7F;    // less trusts those guesses' scatter more
  constexpr float usual_logit = 6;     // of a sample's best class: more makes beliefs surer
  constexpr Index most_centres = 1500; // the kernel's inverse takes their cube in time
  // Floors that keep divisors above 0.
  constexpr float least_odds = 1e-9F;
  constexpr float least_score = 1e-3F;
  constexpr float epsilon = 1e-20F;
  const Index size = graph.points.rows();
  const Indices labelled = rows_of(given, true);
  const Mat truth = given.subset(labelled).indicator();
  Mat sources = Mat::Zero(size, given.count);
  sources(labelled, Eigen::all) = as_shares(truth.transpose(), 0).transpose();
  sources = sources.array().isNaN().select(0, sources);
  const Mat odds = (prior.probabilities.array() + least_odds).pow(prior.weight);
  const auto with_prior = [&](const Mat& found) { return as_shares(found.cwiseProduct(odds), 0); };
  // 0.5 would favour classes of one size, and 0 assumes nothing.
  const float evenness = 0.2F * (1 - prior.weight);
  Mat shares = with_prior(as_shares(graph.spread(sources, label_reach), 1));

  for (int round = 0; round < rounds; ++round) {
    report_progress("spreading labels", round, rounds);
    const Classes guessed = completed_classes(shares, given);
    const float part = first_part + growth * static_cast<float>(round) / (rounds - 1);
    const Indices sure =
        thinned(surest(shares, given, guessed, part), guessed, most_centres, random);
    const Classes classes = guessed.subset(sure);
    Mat offsets = take_rows(graph.points, sure);
    offsets -= take_rows(classes.means(offsets), classes.of);
    const Mat scatter = column_gram(offsets) / (offsets.squaredNorm() + epsilon);
    const Mat scores = kernel_scores(graph.whitened(scatter + graph.neighbour_scatter, shrinkage),
                                     sure, classes, evenness);

    const float usual_score = std::max(quantile(scores.rowwise().maxCoeff(), 0.5F), least_score);
    Mat beliefs = with_prior(softmax(scores, usual_logit / usual_score));
    // A label counts for more, the more of the pool it must speak for.
    constexpr float label_weight = 0.3F;
    beliefs(labelled, Eigen::all) =
        truth * (1 + label_weight * static_cast<float>(size) / static_cast<float>(labelled.size()));
    shares = as_shares(graph.spread(graph.degrees.asDiagonal() * beliefs, belief_reach), evenness);
  }
  return with_prior(shares);
}

float bootstrap_error(const PoolGraph& graph, const Classes& given, const Classes& guessed,
                      const Prior& prior, Random& random) {
  constexpr int draws = 2; // each costs a whole spreading
  const QuietScope quiet;
  const Row counts = given.subset(rows_of(given, true)).sizes();
  const auto members = guessed.members();
  float error = 0;
  for (int draw = 0; draw < draws; ++draw) {
    Classes drawn{Indices(given.of.size(), no_class), given.count};
    for (Index c = 0; c < given.count; ++c) {
      for (const Index i : random.choose(members[c], static_cast<Index>(counts[c]))) {
        drawn.of[i] = c;
      }
    }
    const Mat shares = class_shares(graph, drawn, prior, random);
    const Indices tested = rows_of(drawn, false);
    error +=
        1 - static_cast<float>(share_right(take_rows(shares, tested), take(guessed.of, tested)));
  }
  return error / draws;
}

Indices best_to_label(const PoolGraph& graph, const Classes& given, Index count, Random& random) {
  // Some of the pool stands for all of it, and fewer still are where walks start.
  constexpr Index most_rows = 2000;
  constexpr Index most_starts = 500;
  constexpr float reach = 0.95F; // the farther, the more of the pool one label covers
  const Indices labelled = random.choose(rows_of(given, true), most_rows);
  Indices rows = random.choose(rows_of(given, false), std::max(most_rows, count));
  const Index candidates = std::ssize(rows);
  const Index witnesses = std::min(candidates, most_rows);
  const Index starts = std::min(candidates, most_starts);
  rows.insert(rows.end(), labelled.begin(), labelled.end());

  Mat reached(std::ssize(rows), starts);
  constexpr Index at_once = 128; // each takes a column as long as the pool
  for (Index first = 0; first < starts; first += at_once) {
    report_progress("choosing", first, starts);
    Mat sources = Mat::Zero(graph.points.rows(), std::min(at_once, starts - first));
    for (Index k = 0; k < sources.cols(); ++k) {
      sources(rows[first + k], k) = graph.degrees[rows[first + k]];
    }
    reached.middleCols(first, sources.cols()) =
        take_rows(graph.spread(sources, reach), rows).cwiseSqrt();
  }
  normalise_rows(reached);
  const Mat nearness = times_t(reached, reached.topRows(witnesses));

  Row covered = Row::Zero(witnesses);
  Row worth = Row::Ones(witnesses);
  if (!labelled.empty()) {
    covered = nearness.bottomRows(std::ssize(labelled)).colwise().maxCoeff();
  }
  if (given.count > 1) {
    const Indices own(rows.begin(), rows.begin() + witnesses);
    constexpr float worth_of_tie = 1.2F; // a lead is at most 1, so a sure sample still counts
    const Prior none{Mat::Ones(graph.points.rows(), given.count)};
    worth = worth_of_tie - leads(take_rows(class_shares(graph, given, none, random), own)).array();
  }
  // A gain only falls, so a stale one is a bound.
  Row gains = Row::Constant(candidates, INFINITY);
  Indices chosen;
  while (std::ssize(chosen) < std::min(count, candidates)) {
    const Index best = argmax(gains, 0);
    gains[best] = (nearness.row(best) - covered).cwiseMax(0).dot(worth);
    if (gains[best] >= gains.maxCoeff()) {
      chosen.push_back(rows[best]);
      covered = covered.cwiseMax(nearness.row(best));
      gains[best] = -1;
    }
  }
  return chosen;
}

} // namespace vicinal
