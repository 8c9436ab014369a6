#include "tasks/classify/pool/spreading.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"
#include "numeric/neighbours.hpp"
#include "pipeline/selection/softmax.hpp"

namespace vicinal {
namespace {

/// 0.5 would favour classes of one size, and 0 assumes nothing.
constexpr float evenness = 0.2F;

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

/// Of each row's largest share over the next.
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
Mat kernel_scores(const Mat& places, const Indices& rows, const Classes& classes) {
  const Mat centres = take_rows(places, rows);
  const NeighbourSearch search(centres);
  // Points that lie densely along a curve need a kernel that can follow it.
  Mat between = search.squared_distances(centres);
  between.diagonal().setConstant(INFINITY);
  const float gamma =
      0.02F / std::clamp(quantile(between.rowwise().minCoeff(), 0.5F), 1e-4F, 0.04F);
  const auto kernel = [&](const MatRef& some) {
    return Mat((search.squared_distances(some).array() * -gamma).exp());
  };
  const Row weights = classes.sizes().array().max(1.0F).pow(-evenness);
  const Mat targets = Mat(classes.indicator()) * weights.asDiagonal();
  const Mat inverse = Cholesky(kernel(centres), 0.15F).inverse();
  const Mat dual = times(inverse, targets);
  Mat scores(places.rows(), classes.count);
  parallel_chunks(places.rows(), 512, [&](Index first, Index size) {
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

Mat class_shares(const PoolGraph& graph, const Classes& given, Random& random) {
  constexpr int rounds = 5;
  constexpr Index most_centres = 1500;
  const Index size = graph.points.rows();
  const Indices labelled = rows_of(given, true);
  const Mat truth = given.subset(labelled).indicator();
  Mat sources = Mat::Zero(size, given.count);
  sources(labelled, Eigen::all) = as_shares(truth.transpose(), 0).transpose();
  sources = sources.array().isNaN().select(0, sources);
  Mat shares = as_shares(graph.spread(sources, 0.98F), 1);

  for (int round = 0; round < rounds; ++round) {
    report_progress("spreading labels", round, rounds);
    const Classes guessed = completed_classes(shares, given);
    const float part = 0.3F + 0.5F * static_cast<float>(round) / (rounds - 1);
    const Indices sure =
        thinned(surest(shares, given, guessed, part), guessed, most_centres, random);
    const Classes classes = guessed.subset(sure);
    Mat offsets = take_rows(graph.points, sure);
    offsets -= take_rows(classes.means(offsets), classes.of);
    const Mat scatter = column_gram(offsets) / (offsets.squaredNorm() + 1e-20F);
    const Mat scores =
        kernel_scores(graph.whitened(scatter + graph.neighbour_scatter, 0.7F), sure, classes);

    const float usual_score = std::max(quantile(scores.rowwise().maxCoeff(), 0.5F), 1e-3F);
    Mat beliefs = softmax(scores, 6 / usual_score);
    // A label counts for more, the more of the pool it must speak for.
    beliefs(labelled, Eigen::all) =
        truth * (1 + 0.3F * static_cast<float>(size) / static_cast<float>(labelled.size()));
    shares = as_shares(graph.spread(graph.degrees.asDiagonal() * beliefs, 0.7F), evenness);
  }
  return shares;
}

/// A bootstrap: the guesses stand in for the truth, and other samples of each class get its labels.
float guess_error(const PoolGraph& graph, const Classes& given, const Classes& guessed,
                  Random& random) {
  constexpr int draws = 2;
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
    const Mat shares = class_shares(graph, drawn, random);
    const Indices tested = rows_of(drawn, false);
    error +=
        1 - static_cast<float>(share_right(take_rows(shares, tested), take(guessed.of, tested)));
  }
  return error / draws;
}

Indices best_to_label(const PoolGraph& graph, const Classes& given, Index count, Random& random) {
  // Some of the pool stands for all of it, and fewer still are where walks start.
  const Indices labelled = random.choose(rows_of(given, true), 2000);
  Indices rows = random.choose(rows_of(given, false), std::max<Index>(2000, count));
  const Index candidates = std::ssize(rows);
  const Index witnesses = std::min<Index>(candidates, 2000);
  const Index starts = std::min<Index>(candidates, 500);
  rows.insert(rows.end(), labelled.begin(), labelled.end());

  Mat reached(std::ssize(rows), starts);
  constexpr Index at_once = 128;
  for (Index first = 0; first < starts; first += at_once) {
    report_progress("choosing", first, starts);
    Mat sources = Mat::Zero(graph.points.rows(), std::min(at_once, starts - first));
    for (Index k = 0; k < sources.cols(); ++k) {
      sources(rows[first + k], k) = graph.degrees[rows[first + k]];
    }
    reached.middleCols(first, sources.cols()) =
        take_rows(graph.spread(sources, 0.95F), rows).cwiseSqrt();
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
    worth = 1.2F - leads(take_rows(class_shares(graph, given, random), own)).array();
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
