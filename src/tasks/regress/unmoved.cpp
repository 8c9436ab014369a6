#include "tasks/regress/unmoved.hpp"

#include "numeric/curves.hpp"
#include "numeric/subspace.hpp"
#include "tasks/regress/references.hpp"

#include <numbers>

namespace vicinal {
namespace {

/// How many times a `pattern` a `change` holds, or 0 unless three quarters of the pattern agree on
/// that. They are compared by their steps over a `lag`, which a baseline hardly has.
float amount_in(const Row& change, const Row& pattern, Index lag) {
  constexpr float faint = 0.2F; // of the pattern's largest step
  constexpr float most_disagreement = 3;
  const Index size = pattern.size() - lag;
  const Row steps = pattern.tail(size) - pattern.head(size);
  const float least = faint * steps.cwiseAbs().maxCoeff();
  std::vector<std::pair<float, float>> ratios;
  float total = 0;
  for (Index j = 0; j < size; ++j) {
    if (std::abs(steps[j]) > least) {
      ratios.emplace_back((change[j + lag] - change[j]) / steps[j], std::abs(steps[j]));
      total += ratios.back().second;
    }
  }
  std::ranges::sort(ratios);
  const auto at = [&](float share) {
    float passed = 0;
    return std::ranges::find_if(
               ratios, [&](const auto& one) { return (passed += one.second) >= share * total; })
        ->first;
  };
  const float spread = ratios.empty() ? 0 : at(0.75F) / at(0.25F);
  return spread > 1 / most_disagreement && spread < most_disagreement ? at(0.5F) : 0;
}

} // namespace

void Unmoved::remove_noise(Hypothesis& hypothesis) const {
  hypothesis.smooth = interpolated_rows(hypothesis.smooth);
}

std::vector<Correction> Unmoved::corrections(Step /*skipped*/) const {
  const auto apply = [this](const Hypothesis& given) {
    const Hypothesis first = whole().first_hypothesis(hstack(given.samples, given.embedding));
    std::vector all{first};
    all[0].step = Step::mending;
    for (const Correction& correction : whole().corrections(Step::registering)) {
      if (!correction.applies) {
        std::ranges::move(correction.apply(first), std::back_inserter(all));
      }
    }
    for (Hypothesis& one : all) {
      restore_analytes(given.smooth, one);
    }
    return all;
  };
  return std::vector(kind_->has_nuisances && targets_.size() > 0 ? 1 : 0,
                     Correction{std::numbers::sqrt3_v<float>, apply});
}

Mat Unmoved::despiked_at(Mat samples, const Indices& rows) const {
  if (!corrections(Step::nothing).empty()) {
    samples(rows, Eigen::all) = whole().despiked(take_rows(samples, rows));
  }
  return samples;
}

const FittedKind& Unmoved::whole() const {
  return *whole_.get([&] {
    constexpr Index enough = 1000; // to show what is usual
    const Mat& samples = kept_.get("samples");
    Indices rows = Random(0).choose(all_indices(samples.rows()), enough);
    std::ranges::sort(rows);
    State some = kept_.without({"samples"});
    some.put("samples", take_rows(samples, rows));
    return kind_->fitted(some);
  });
}

const std::vector<Unmoved::Analyte>& Unmoved::analytes() const {
  return analytes_.get([&] {
    constexpr Index enough = 200;
    constexpr Index most_interferents = 5;
    std::vector<Analyte> all;
    for (Index t = 0; t < targets_.cols(); ++t) {
      const Indices rows = Random(0).choose(known_rows(targets_, t), enough);
      Mat samples = take_rows(kept_.get("samples").leftCols(kind_->working.size()), rows);
      samples.rowwise() -= column_means(samples);
      Row amounts = targets_(rows, t);
      amounts.array() -= amounts.mean();
      const Row signal = amounts.stableNormalized() * samples;
      samples -= amounts.stableNormalized().transpose() * signal;
      const Mat axes = principal_axes(samples.cast<double>()).vectors.cast<float>();
      const auto others =
          axes.topRows(std::min({axes.rows(), samples.rows() / 3, most_interferents}));
      all.push_back({signal, signal - signal * others.transpose() * others});
    }
    return all;
  });
}

void Unmoved::restore_analytes(const Mat& given, Hypothesis& corrected) const {
  const Index lag = std::min<Index>(
      std::lround(std::max(kind_->peak_width(kept_).value_or(1), 1.0F)), given.cols() / 2);
  for (Index i = 0; i < given.rows(); ++i) {
    for (const auto& [signal, net_signal] : analytes()) {
      const Row part = amount_in(given.row(i) - corrected.smooth.row(i), net_signal, lag) * signal;
      corrected.smooth.row(i) += part;
      corrected.samples.row(i) += part;
    }
  }
}

} // namespace vicinal
