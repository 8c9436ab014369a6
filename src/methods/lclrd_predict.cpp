#include "methods/lclrd.hpp"
#include "methods/lclrd_coder.hpp"
#include "numeric/blas.hpp"
#include "solvers/coding/partial.hpp"
#include "solvers/coding/repair.hpp"
#include "solvers/coding/shortlist.hpp"

namespace vicinal {
namespace {

/// A table of them pays where atoms are long, and few enough that each pair comes up often.
const Mat* atom_distances(const State& state) {
  // The table then takes up to 25 MB.
  constexpr Index shortest = 128;
  constexpr Index most = 2500;
  const Mat& atoms = state.get("atoms");
  return atoms.cols() >= shortest && atoms.rows() <= most ? &state.row_distances("atoms") : nullptr;
}

class LclrdPredictor : public Recogniser {
public:
  LclrdPredictor(const LclrdOptions& options, const DataStats& stats, const State& state)
      : options_(options), atoms_(state.get("atoms", State::some, stats.features)),
        owners_(state.classes("atom_classes", atoms_.rows(), stats.classes)),
        classifier_(state.has("classifier") ? &state.get("classifier", atoms_.rows(), stats.classes)
                                            : nullptr),
        coder_(options, atoms_, state.get("metric_axes", State::any, stats.features),
               atom_distances(state)) {
    if (const Mat& axes = state.get("metric_axes"); axes.rows() > 0 && has_unit_rows(options)) {
      lengths_too_.emplace(atoms_, Metric::Space{axes});
    }
    basis_.axes = state.get("repair_axes", State::any, stats.features);
    basis_.deviations =
        state.get("repair_deviations", PooledBasis::levels(basis_.axes.rows()), stats.features);
  }

  [[nodiscard]] Mat scores(const MatRef& samples) const override {
    return class_scores(code(cleaned(samples)));
  }
  [[nodiscard]] Mat transform(const MatRef& samples) const override {
    return code(cleaned(samples));
  }

  [[nodiscard]] Opinion assess(const MatRef& samples) const override {
    const Repaired clean = cleaned(samples);
    Mat points = rescaled(clean.samples);
    auto [codes, gaps, residuals] = coder_.explain(points, clean.suspect);
    Mat scores = class_scores(codes);
    if (lengths_too_) { // an angle alone misses a stranger whose projection is merely short
      gaps = gaps.cwiseProduct(lengths_too_->gaps(points)).cwiseSqrt();
    }
    // A known sample lies near an atom, and one class carries its code.
    constexpr float least_score = 0.01F; // where no class does, the gap still ranks the samples
    constexpr float epsilon = 1e-10F;
    const Eigen::ArrayXf own = scores.rowwise().maxCoeff().cwiseMax(least_score);
    if (clean.suspect.size() > 0) {
      points = (clean.suspect.array() > 0).select(0, points);
    }
    return {std::move(scores), (own / (own + gaps.transpose().array())).transpose(),
            residuals.cwiseQuotient(points.rowwise().norm().cwiseMax(epsilon).transpose())};
  }

  [[nodiscard]] Mat repair(const MatRef& samples) const override {
    const Repaired clean = without_errors(samples);
    return confirm_errors(samples, rebuilt(clean), clean.suspect, basis_,
                          *options_.repair_threshold);
  }

  [[nodiscard]] Mat fill(const MatRef& samples) const override {
    constexpr float only_gaps = 1e30F; // a threshold that no value passes
    Repaired clean = repair_against(basis_, samples,
                                    chosen<RepairScope>(options_.repair_scope) == RepairScope::none
                                        ? only_gaps
                                        : *options_.repair_threshold);
    for (int pass = 0; pass < 2; ++pass) { // the first guess may have found the wrong neighbours
      clean.samples = (clean.suspect.array() > 0).select(rebuilt(clean), samples);
    }
    return samples.array().isNaN().select(clean.samples, samples);
  }

  [[nodiscard]] Mat rebuild(const MatRef& samples) const override {
    return rebuilt(cleaned(samples));
  }

  [[nodiscard]] const Mat& atoms() const override { return atoms_; }
  [[nodiscard]] const Classes& atom_classes() const override { return owners_; }
  [[nodiscard]] bool has_atom_per_sample() const override { return classifier_ == nullptr; }

private:
  [[nodiscard]] Repaired cleaned(const MatRef& samples) const {
    if (std::isnan(samples.sum())) {
      const Mat filled = completed(samples, atoms_);
      Repaired whole = cleaned(rescaled(filled.array().isFinite().select(filled, 0)));
      if (has_unit_rows(options_)) {
        whole.samples.array().colwise() *= filled.rowwise().norm().array();
      }
      const Mask gaps = samples.array().isNaN().cast<std::uint8_t>();
      whole.suspect = whole.suspect.size() > 0 ? Mask(whole.suspect.cwiseMax(gaps)) : gaps;
      return whole;
    }
    return chosen<RepairScope>(options_.repair_scope) == RepairScope::none
               ? Repaired{samples, {}}
               : without_errors(samples);
  }

  /// A sample that is merely unusual, such as a very dark face, looks damaged to the pooled basis.
  /// Its repair takes it no nearer to any atom in a discriminant space, and is undone.
  [[nodiscard]] Repaired without_errors(const MatRef& samples) const {
    Repaired repaired = repair_against(basis_, samples, *options_.repair_threshold);
    if (chosen<MetricSpace>(options_.metric) == MetricSpace::lda ||
        chosen<MetricSpace>(options_.metric) == MetricSpace::slsda) {
      const Row before = coder_.metric().gaps(samples);
      const Row after = coder_.metric().gaps(rescaled(repaired.samples));
      for (Index i = 0; i < samples.rows(); ++i) {
        if (before[i] <= after[i]) {
          repaired.samples.row(i) = samples.row(i);
          repaired.suspect.row(i).setZero();
        }
      }
    }
    return repaired;
  }

  /// Errors take up some of a sample's unit length.
  [[nodiscard]] Mat rescaled(Mat samples) const {
    if (has_unit_rows(options_)) {
      normalise_rows(samples);
    }
    return samples;
  }

  [[nodiscard]] Codes code(const Repaired& clean) const {
    return coder_.code(rescaled(clean.samples), clean.suspect).codes;
  }

  /// The samples as their atoms explain them.
  [[nodiscard]] Mat rebuilt(const Repaired& clean) const {
    Mat estimates = decoded(code(clean), atoms_);
    if (has_unit_rows(options_)) {
      estimates.array().colwise() *= clean.samples.rowwise().norm().array();
    }
    return estimates;
  }

  [[nodiscard]] Mat class_scores(const Codes& codes) const {
    if (classifier_ != nullptr) {
      return decoded(codes, *classifier_);
    }
    Mat sums = Mat::Zero(codes.rows(), owners_.count);
    for (Index i = 0; i < codes.rows(); ++i) {
      for (Codes::InnerIterator entry(codes, i); entry; ++entry) {
        sums(i, owners_.of[entry.index()]) += entry.value();
      }
    }
    return sums;
  }

  LclrdOptions options_;
  const Mat& atoms_;
  Classes owners_;
  const Mat* classifier_;
  LclrdCoder coder_;
  std::optional<Metric> lengths_too_;
  PooledBasis basis_;
};

} // namespace

std::unique_ptr<Predictor> lclrd_predictor(const LclrdOptions& options, const DataStats& stats,
                                           const State& state) {
  return std::make_unique<LclrdPredictor>(options, stats, state);
}

} // namespace vicinal
