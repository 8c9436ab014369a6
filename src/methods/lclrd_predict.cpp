#include "coding/repair.hpp"
#include "methods/lclrd.hpp"
#include "methods/lclrd_coder.hpp"
#include "numeric/fail.hpp"

namespace vicinal {
namespace {

class LclrdPredictor : public Predictor {
public:
  LclrdPredictor(const LclrdOptions& options, const Shape& shape, const State& state)
      : options_(options), atoms_(state.get("atoms", State::any, shape.features)),
        class_sums_(state.classes("atom_classes", atoms_.rows(), shape.classes).indicator()),
        classifier_(state.has("classifier") ? &state.get("classifier", atoms_.rows(), shape.classes)
                                            : nullptr),
        coder_(options, atoms_, state.get("metric_axes", State::any, shape.features)) {
    basis_.axes = state.get("repair_axes", State::any, shape.features);
    basis_.deviations =
        state.get("repair_deviations", PooledBasis::levels(basis_.axes.rows()), shape.features);
  }

  [[nodiscard]] Mat scores(const View& samples) const override {
    const Codes codes = code(samples);
    return classifier_ != nullptr ? Mat(codes * *classifier_) : Mat(codes * class_sums_);
  }

  [[nodiscard]] Mat transform(const View& samples) const override { return code(samples); }

private:
  [[nodiscard]] Codes code(const View& samples) const {
    if (*options_.repair_scope == "none") {
      return coder_.code(samples).codes;
    }
    Repaired repaired = repair_against(basis_, samples, *options_.repair_threshold);
    if (*options_.scaling == "unit") {
      normalise_rows(repaired.samples);
    }
    if (*options_.metric == "lda" || *options_.metric == "slsda") {
      undo_useless_repairs(samples, repaired);
    }
    return coder_.code(repaired.samples, repaired.suspect).codes;
  }

  /// A sample that is merely unusual, such as a very dark face, looks damaged to the pooled basis.
  /// Its repair takes it no nearer to any atom in the discriminant space, unlike that of real
  /// damage.
  void undo_useless_repairs(const View& samples, Repaired& repaired) const {
    const Row before = coder_.metric().gaps(samples);
    const Row after = coder_.metric().gaps(repaired.samples);
    for (Index i = 0; i < samples.rows(); ++i) {
      if (before[i] <= after[i]) {
        repaired.samples.row(i) = samples.row(i);
        repaired.suspect.row(i).setZero();
      }
    }
  }

  LclrdOptions options_;
  const Mat& atoms_;
  Codes class_sums_;
  const Mat* classifier_;
  LclrdCoder coder_;
  PooledBasis basis_;
};

} // namespace

std::unique_ptr<Predictor> open_lclrd(const LclrdOptions& options, const Shape& shape,
                                      const State& state) {
  return std::make_unique<LclrdPredictor>(options, shape, state);
}

} // namespace vicinal
