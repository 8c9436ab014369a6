#include "tasks/classify/library/unmixing.hpp"

#include "numeric/blas.hpp"
#include "numeric/curves.hpp"
#include "numeric/nnls.hpp"
#include "solvers/coding/partial.hpp"

#include <map>
#include <set>

namespace vicinal {
namespace {

/// As shares of the peaks' width. Narrow slopes tell substances apart, and wide ones measure them
/// with less noise.
constexpr float naming_scale = 0.7F;
constexpr float measuring_scale = 2.2F;

/// Weighted least squares over a few atoms, of which any may be left out.
class SmallFit {
public:
  SmallFit(const Mat& atoms, const Row& target, const Row& weights)
      : gram_(row_gram(
            MatD((vstack(atoms, target) * weights.cwiseSqrt().asDiagonal()).cast<double>()))) {}

  [[nodiscard]] Row code(const Indices& used) const { return solve(used).cast<float>(); }

  /// As a share of the target's energy.
  [[nodiscard]] double residual(const Indices& used) const {
    const double energy = gram_(last(), last());
    return energy > 0 ? std::max(1 - solve(used).dot(gram_(last(), used)) / energy, 0.0) : 1;
  }

  /// The group among the `used` atoms that the others could best stand in for.
  [[nodiscard]] Index weakest(Indices used, const Indices& group_of) const {
    const RowD code = solve(used);
    std::map<Index, Indices> groups;
    Indices positive;
    for (Index k = 0; k < code.size(); ++k) {
      Indices& own = groups[group_of[used[k]]];
      if (code[k] > 0) {
        own.push_back(std::ssize(positive));
        positive.push_back(k);
      }
    }
    used = take(used, positive);
    const MatD inverse = used.empty() ? MatD() : Cholesky<double>(gram_(used, used)).inverse();
    std::pair<double, Index> least{INFINITY, groups.begin()->first};
    for (const auto& [group, own] : groups) {
      const RowD part = code(take(positive, own));
      const double loss =
          own.empty() ? 0 : Cholesky<double>(inverse(own, own)).whiten(part).squaredNorm();
      least = std::min(least, {loss, group});
    }
    return least.second;
  }

private:
  [[nodiscard]] Index last() const { return gram_.rows() - 1; }
  [[nodiscard]] RowD solve(const Indices& used) const {
    return nonnegative_least_squares(gram_(used, used), gram_(last(), used));
  }

  MatD gram_;
};

/// The share of a signal's bands, however broad, that the references leave. Neither counts what a
/// smooth baseline explains.
float left_of_values(const Mat& references, const Row& signal) {
  constexpr Index baseline_terms = 4;
  const Row is_known = (!signal.array().isNaN()).cast<float>();
  const Mat basis = fading_waves(signal.size(), baseline_terms) * is_known.asDiagonal();
  Mat rows = vstack(references, interpolated(signal));
  rows = (rows.colwise() - rows.rowwise().mean()) * is_known.asDiagonal();
  normalise_rows(rows);
  constexpr float ridge = 1e-7F;
  const Mat axes = Cholesky(row_gram(basis), ridge * basis.squaredNorm()).whiten(basis.transpose());
  rows -= times_t(times(rows, axes), axes);
  return static_cast<float>(SmallFit(rows.topRows(references.rows()), rows.bottomRows(1), is_known)
                                .residual(all_indices(references.rows())));
}

} // namespace

struct Unmixer::Problem {
  Row target;
  Row weights;
  Indices chosen = {};
  Row residual = target;
  double gain = 1;

  /// Drops the atoms that the fit does not use, but for the last.
  void fit(const Mat& atoms) {
    const Mat own = take_rows(atoms, chosen);
    const Row code = SmallFit(own, target, weights).code(all_indices(own.rows()));
    residual = target - code.lazyProduct(own);
    Indices used = all_indices(own.rows());
    std::erase_if(used, [&](Index k) { return code[k] == 0; });
    chosen = take(chosen, used.empty() ? Indices{0} : used);
  }
};

Unmixer::Unmixer(Mat references, Classes classes, float peak_width)
    : references_(std::move(references)), classes_(std::move(classes)), peak_width_(peak_width),
      atoms_(slopes(references_, naming_scale)) {
  for (auto atom : atoms_.rowwise()) {
    atom.stableNormalize();
  }
}

Mat Unmixer::slopes(const MatRef& signals, float scale) const {
  constexpr float points_per_blur = 1.2F; // more would add little to so smooth a curve
  const float stride = std::max(naming_scale * peak_width_ / points_per_blur, 1.0F);
  const auto size = static_cast<Index>(std::ceil(static_cast<float>(signals.cols()) / stride));
  return derivatives(smoothed(interpolated_rows(signals), size, scale * peak_width_));
}

/// Each round offers every signal the references that are most like what it has left.
void Unmixer::gather_candidates(std::vector<Problem>& problems) const {
  constexpr int rounds = 3;     // a weak part shows only once the strong ones are taken off
  constexpr Index offered = 12; // more miss fewer parts, and leave more to prune
  Mat left(std::ssize(problems), atoms_.cols());
  for (int round = 0; round < rounds; ++round) {
    for (Index i = 0; const Problem& problem : problems) {
      left.row(i++) = problem.residual.cwiseProduct(problem.weights);
    }
    const Mat likeness = times_t(left, atoms_);
    for (Index i = 0; Problem & problem : problems) {
      for (const Index atom : most_alike(likeness.row(i++), offered)) {
        if (std::ranges::count(problem.chosen, atom) == 0) {
          problem.chosen.push_back(atom);
        }
      }
      problem.fit(atoms_);
    }
  }
}

/// A class stays if the residual grows markedly without it.
void Unmixer::prune(Problem& problem) const {
  const SmallFit fit(take_rows(atoms_, problem.chosen), problem.target, problem.weights);
  const Indices owners = take(classes_.of, problem.chosen);
  const auto atoms_of = [&](const std::set<Index>& classes) {
    Indices used = all_indices(std::ssize(owners));
    std::erase_if(used, [&](Index k) { return !classes.contains(owners[k]); });
    return used;
  };
  // Noise is spread over many points, and no reference explains much of it by chance. Another
  // specimen differs at a few bands, where one may.
  const Row squares = problem.residual.cwiseProduct(problem.weights).stableNormalized().cwiseAbs2();
  constexpr double caution = 1.2; // more names fewer absent classes, and misses more weak ones
  const double least_gain = caution * squares.norm();
  constexpr double rounding = 1e-5;
  std::set<Index> present(owners.begin(), owners.end());
  double left_by_one = 1;
  for (const Index one : present) {
    left_by_one = std::min(left_by_one, fit.residual(atoms_of({one})));
  }
  double left = fit.residual(atoms_of(present));
  while (present.size() > 1) {
    std::set<Index> others = present;
    others.erase(fit.weakest(atoms_of(present), owners));
    const double without = fit.residual(atoms_of(others));
    if (without > (1 + least_gain) * left + rounding) {
      break;
    }
    left = without;
    present = others;
  }
  problem.chosen = take(problem.chosen, atoms_of(present));
  problem.gain = left_by_one / std::max(left, rounding);
}

Mixture Unmixer::measured(const Problem& problem, const Row& signal) const {
  const Indices all = all_indices(std::ssize(problem.chosen));
  const Mat own = take_rows(references_, problem.chosen);
  const Row amounts =
      SmallFit(slopes(own, measuring_scale), slopes(signal, measuring_scale), problem.weights)
          .code(all);
  const SmallFit narrow(take_rows(atoms_, problem.chosen), problem.target, problem.weights);
  return {problem.chosen, amounts,
          std::max(static_cast<float>(narrow.residual(all)), left_of_values(own, signal)),
          static_cast<float>(problem.gain)};
}

std::vector<Mixture> Unmixer::operator()(const Mat& signals) const {
  const Mat targets = with_gaps_of(signals, slopes(signals, naming_scale));
  std::vector<Problem> problems;
  for (const Row target : targets.rowwise()) {
    const Row part = target.array().isNaN().select(0, target);
    problems.push_back({part.stableNormalized(), (!target.array().isNaN()).cast<float>()});
  }
  gather_candidates(problems);
  std::vector<Mixture> mixtures;
  for (Problem& problem : problems) {
    prune(problem);
    mixtures.push_back(measured(problem, signals.row(std::ssize(mixtures))));
  }
  return mixtures;
}

Row Unmixer::shares(const Mixture& mixture) const {
  Row sums = Row::Zero(classes_.count);
  for (Index k = 0; const Index reference : mixture.references) {
    sums[classes_.of[reference]] += mixture.amounts[k++];
  }
  if (!(sums.sum() > 0)) { // it is like nothing, and `unexplained` says so
    sums = Row::Unit(classes_.count, classes_.of[mixture.references.front()]);
  }
  return sums / sums.sum();
}

} // namespace vicinal
