#include "solvers/coding/robust_fit.hpp"

#include "base/parallel.hpp"
#include "numeric/blas.hpp"
#include "solvers/coding/partial.hpp"

namespace vicinal {
namespace {

constexpr float tiny = 1e-12F; // keeps divisors and logarithms off 0

/// For each row and place, the sum over the channels of its products with the sample.
VICINAL_VECTORISED void products_by_place(const Mat& rows, const float* sample, Index places,
                                          float* __restrict out) {
  for (Index i = 0; i < rows.rows(); ++i, out += places) {
    for (Index first = 0; first < rows.cols(); first += places) {
      const float* row = rows.data() + i * rows.cols() + first;
      for (Index j = 0; j < places; ++j) {
        out[j] += row[j] * sample[first + j];
      }
    }
  }
}

VICINAL_VECTORISED Mat scaled(const std::vector<const float*>& rows, const Row& factors) {
  Mat result(std::ssize(rows), factors.size());
  for (Index k = 0; k < result.rows(); ++k) {
    std::transform(factors.data(), factors.data() + factors.size(), rows[k], &result(k, 0),
                   std::multiplies());
  }
  return result;
}

VICINAL_VECTORISED Row weighted_sum(const std::vector<const float*>& rows, const RowD& weights,
                                    Index first, Index end, Index size) {
  Row sum = Row::Zero(size);
  float* __restrict out = sum.data();
  for (Index k = first; k < end; ++k) {
    const float* row = rows[k];
    const auto weight = static_cast<float>(weights[k]);
    for (Index j = 0; j < size; ++j) {
      out[j] += weight * row[j];
    }
  }
  return sum;
}

Row sigmoid(const Row& log_odds) { return 1 / (1 + (-log_odds.array()).exp()); }

Row logit(const Row& shares) {
  constexpr float pseudo_count = 0.05F; // keeps the odds finite at shares of 0 and 1
  return ((shares.array() + pseudo_count) / (1 + pseudo_count - shares.array())).log();
}

/// For each value, the mean of `wrong` over those that are about as large.
Row mean_by_value(const Row& values, const Row& wrong) {
  constexpr int bins = 32;         // more single out a value, and have fewer places to judge it by
  constexpr float prior_count = 4; // draws a bin of few values towards the mean of all
  const float low = values.minCoeff();
  const float scale = (bins - 1) / std::max(values.maxCoeff() - low, tiny);
  const Eigen::RowVectorXi bin = ((values.array() - low) * scale + 0.5F).cast<int>();
  Row sums = Row::Constant(bins, prior_count * wrong.mean());
  Row counts = Row::Constant(bins, prior_count);
  for (Index j = 0; j < values.size(); ++j) {
    sums[bin[j]] += wrong[j];
    ++counts[bin[j]];
  }
  return Row(sums.cwiseQuotient(counts))(bin);
}

} // namespace

/// One sample, at about unit length, as far as it is solved.
struct RobustFit::Problem {
  Row sample;
  float length;
  Row known;
  Row weights;
  Row clean;
  Row fit;
  float noise;
  std::vector<double> variances = {};
};

RobustFit::RobustFit(Mat atoms, ErrorModel model, const Row& strays)
    : model_(std::move(model)), atoms_(std::move(atoms)),
      energies_(atoms_.rows(), atoms_.cols() / model_.channels),
      usual_(Row::Ones(energies_.cols())) {
  for (Index i = 0; i < atoms_.rows(); ++i) {
    atoms_.row(i).stableNormalize();
    energies_.row(i) = by_place(atoms_.row(i).cwiseAbs2());
  }
  if (model_.starts.rows() > 0) {
    start_lengths_ = times_t(model_.starts, energies_).cwiseMax(tiny).cwiseSqrt();
  }
  if (strays.size() == usual_.size() + 1) {
    usual_ = strays.head(usual_.size());
    deviation_ = strays[usual_.size()];
  } else {
    learn_strays();
  }
}

void RobustFit::learn_strays() {
  constexpr Index most_left_out = 40;  // each costs a fit
  constexpr float sound_noise = 0.01F; // of the first guess, which allows for errors
  Indices rows = all_indices(std::min(atoms_.rows(), most_left_out));
  std::vector<Problem> problems;
  for (Index& row : rows) {
    row = row * atoms_.rows() / std::ssize(rows);
    problems.push_back(problem_of(atoms_.row(row)));
    problems.back().noise *= sound_noise;
  }
  Row variance = Row::Zero(usual_.size());
  Row deviations(std::ssize(rows));
  const auto is_other = [&](Index i, Index atom) { return atom != rows[i]; };
  for (Index i = 0; const Indices& shortlist : shortlists(problems, is_other)) {
    solve(problems[i], shortlist);
    const Row squares = by_place((problems[i].sample - problems[i].fit).cwiseAbs2());
    deviations[i] = std::sqrt(squares.mean()) + tiny;
    variance += squares / (deviations[i] * deviations[i]);
    ++i;
  }
  variance = model_.pool(variance);
  // A place that has not varied yet still may.
  constexpr float least_share = 0.01F;
  const float middle = quantile(variance, 0.5F) + least_share * variance.mean() + tiny;
  usual_ = ((variance.array() / middle + 1) / 2).sqrt();
  deviation_ = quantile(deviations, 0.5F) / std::sqrt(usual_.cwiseAbs2().mean());
}

Row RobustFit::by_place(const Row& values) const {
  return Mat::Map(values.data(), model_.channels, usual_.size()).colwise().sum();
}

Row RobustFit::best_start(const Row& sample) const {
  constexpr Index judges = 3; // one atom may be alike by chance
  Mat products = Mat::Zero(atoms_.rows(), usual_.size());
  products_by_place(atoms_, sample.data(), usual_.size(), products.data());
  const Mat alike = times_t(model_.starts, products).cwiseQuotient(start_lengths_);
  Row fits = times_t(Mat(by_place(sample.cwiseAbs2())), model_.starts).cwiseMax(tiny).cwiseSqrt();
  for (Index s = 0; s < fits.size(); ++s) {
    fits[s] = alike.row(s)(most_alike(alike.row(s), judges)).mean() / fits[s];
  }
  return model_.starts.row(argmax(fits, 0));
}

RobustFit::Problem RobustFit::problem_of(const Row& given) const {
  const Row known = (!by_place(given).array().isNaN()).cast<float>();
  const Row values = given.array().isNaN().select(0, given);
  // Errors may be far larger than the sample, so the first guess leaves the extremes out.
  constexpr float low = 0.02F;
  constexpr float high = 0.98F;
  constexpr float epsilon = 1e-30F;
  constexpr float least_kept = 0.1F; // of the length, where the extremes are all there is
  // The noise starts high, as a share of the variance, and above 0 even for a flat sample.
  constexpr float first_noise = 0.1F;
  constexpr float flat_noise = 1e-5F;
  Row guess = values.cwiseMax(quantile(values, low)).cwiseMin(quantile(values, high));
  const float length = std::max({guess.stableNorm(), least_kept * values.stableNorm(), epsilon});
  guess /= length;
  const float spread = (guess.array() - guess.mean()).square().mean();
  return {values / length,
          length,
          known,
          known,
          guess,
          guess,
          first_noise * spread + flat_noise / static_cast<float>(values.size())};
}

std::vector<Indices> RobustFit::shortlists(const std::vector<Problem>& problems,
                                           const Admits& admits) const {
  Mat weights(std::ssize(problems), usual_.size());
  Mat weighted(weights.rows(), atoms_.cols());
  for (Index i = 0; const Problem& problem : problems) {
    weights.row(i) = problem.weights;
    weighted.row(i++) = (problem.sample - problem.fit + problem.clean)
                            .cwiseProduct(problem.weights.replicate(1, model_.channels));
  }
  Mat cosines = times_t(weighted, atoms_)
                    .cwiseQuotient(times_t(weights, energies_).cwiseMax(tiny).cwiseSqrt());
  std::vector<Indices> found;
  for (Index i = 0; i < cosines.rows(); ++i) {
    Index available = atoms_.rows();
    for (Index atom = 0; admits && atom < atoms_.rows(); ++atom) {
      if (!admits(i, atom)) {
        cosines(i, atom) = -INFINITY;
        --available;
      }
    }
    found.push_back(most_alike(cosines.row(i), std::clamp<Index>(available, 1, model_.shortlist)));
  }
  return found;
}

void RobustFit::solve(Problem& problem, const Indices& shortlist) const {
  const auto nuisances =
      model_.nuisances ? model_.nuisances(problem.clean) : std::vector<Nuisance>();
  std::vector<const float*> basis;
  for (const Index atom : shortlist) {
    basis.push_back(&atoms_(atom, 0));
  }
  std::vector<double> priors(basis.size(), 1 / static_cast<double>(basis.size()));
  for (std::size_t k = 0; k < nuisances.size(); ++k) {
    if (k == problem.variances.size()) {
      problem.variances.push_back(nuisances[k].variance);
    }
    for (const auto& direction : nuisances[k].directions.rowwise()) {
      basis.push_back(direction.data());
      priors.push_back(problem.variances[k]);
    }
  }
  const Index size = std::ssize(basis);
  const RowD prior = RowD::Map(priors.data(), size);

  // With the sample as its last row, one product gives both sides of the normal equations.
  basis.push_back(problem.sample.data());
  const Row roots = Row((problem.weights / problem.noise).cwiseSqrt().cwiseQuotient(usual_))
                        .replicate(1, model_.channels);
  const Mat weighted = scaled(basis, roots);
  constexpr float least_float_noise = 1e-3F; // with less, rounding would swamp the prior
  const bool needs_precision = problem.noise * static_cast<float>(roots.size()) < least_float_noise;
  const MatD gram = needs_precision ? row_gram(MatD(weighted.cast<double>()))
                                    : row_gram(weighted).cast<double>().eval();
  const Cholesky<double> precision(gram.topLeftCorner(size, size) +
                                   MatD(prior.cwiseInverse().asDiagonal()));
  const RowD code = precision.solve(gram.bottomLeftCorner(1, size));
  const Index atoms = std::ssize(shortlist);
  problem.clean = weighted_sum(basis, code, 0, atoms, roots.size());
  problem.fit = problem.clean + weighted_sum(basis, code, atoms, size, roots.size());

  // MacKay's update. A variance falls only so fast, so that one poor fit rules no nuisance out.
  constexpr double fastest_fall = 10;
  constexpr double least_determined = 1e-6;
  const MatD whitened = precision.whiten(MatD::Identity(size, size).bottomRows(size - atoms));
  for (Index k = 0, first = atoms; k < std::ssize(nuisances); ++k) {
    const Index count = nuisances[k].directions.rows();
    const double determined =
        static_cast<double>(count) -
        whitened.middleRows(first - atoms, count).squaredNorm() / prior[first];
    problem.variances[k] =
        std::max(code.segment(first, count).squaredNorm() / std::max(determined, least_determined),
                 problem.variances[k] / fastest_fall);
    first += count;
  }
}

void RobustFit::reweigh(Problem& problem) const {
  Row errors = by_place((problem.sample - problem.fit).cwiseAbs2()).cwiseSqrt();
  errors = errors.cwiseProduct(problem.known).cwiseQuotient(usual_);
  const float deviation = std::max(errors.dot(problem.weights) / (problem.weights.sum() + tiny),
                                   model_.least_deviation * deviation_ + tiny);
  // A fit that allowed for much noise has not tried to follow small things, so they are no errors
  // yet.
  constexpr float noise_per_variance = 30;
  Row variances = Row::Constant(
      errors.size(), std::max(deviation * deviation, problem.noise / noise_per_variance));
  if (model_.slack) {
    variances += model_.slack(problem.sample, problem.fit).cwiseQuotient(usual_).cwiseAbs2();
  }
  errors.array() /= variances.array().sqrt() * model_.cut;
  errors = model_.pool(errors).cwiseMax(model_.own_share * errors);

  // A small error proves little, so the neighbours may overrule it.
  constexpr float least_log_odds = -4;
  constexpr float certain_log_odds = 20;
  const Row own =
      (model_.steepness * (errors.array() + tiny).log()).max(least_log_odds).min(certain_log_odds);
  Row wrong = sigmoid(own);
  for (int pass = 0; pass < 2; ++pass) {
    const float usual = logit(Row::Constant(1, wrong.mean()))[0];
    Row odds = own;
    if (model_.by_neighbours > 0) {
      odds.array() += model_.by_neighbours * (logit(model_.pool(wrong)).array() - usual);
    }
    if (model_.by_value > 0) {
      odds.array() +=
          model_.by_value * (logit(mean_by_value(problem.sample, wrong)).array() - usual);
    }
    wrong = sigmoid(odds);
  }
  problem.weights = problem.known.array() * (1 - wrong.array());

  // Neighbours err together, so each tells less than its deviation suggests. The noise comes down
  // slowly, so that no early fit explains an error away.
  constexpr float erring_together = 8;
  constexpr float fastest_fall = 10;
  problem.noise = std::max({erring_together * deviation * deviation, problem.noise / fastest_fall,
                            tiny / static_cast<float>(errors.size())});
}

Decomposition RobustFit::operator()(const Mat& samples, const Admits& admits) const {
  std::vector<Problem> problems;
  for (const auto& sample : samples.rowwise()) {
    Problem& problem = problems.emplace_back(problem_of(sample));
    if (model_.starts.rows() > 0) {
      problem.weights = problem.known.cwiseProduct(best_start(problem.sample));
    }
  }
  for (int round = 0; round < 2; ++round) {
    for (Index i = 0; const Indices& shortlist : shortlists(problems, admits)) {
      check_stop();
      for (int sweep = 0; sweep < model_.sweeps; ++sweep) {
        solve(problems[i], shortlist);
        reweigh(problems[i]);
      }
      ++i;
    }
  }
  Decomposition found{samples, samples, Mat(samples.rows(), usual_.size())};
  for (Index i = 0; const Problem& problem : problems) {
    found.clean.row(i) = problem.length * problem.clean;
    found.fit.row(i) = problem.length * problem.fit;
    found.weights.row(i++) = problem.weights;
  }
  return found;
}

} // namespace vicinal
