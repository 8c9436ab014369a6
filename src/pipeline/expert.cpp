#include "pipeline/expert.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/selection/folds.hpp"

#include <numeric>

namespace vicinal {
namespace {

class MethodExpert : public Expert {
public:
  explicit MethodExpert(FittedEstimator fitted) {
    state = fitted.state;
    settings = fitted.settings;
    takes_gaps = fitted.predictor->recogniser() != nullptr;
    estimator = std::move(fitted);
  }

  [[nodiscard]] Opinion ask(const Mat& rows) const override {
    return estimator->predictor->assess(estimator->preprocessing.apply(rows));
  }
  [[nodiscard]] Mat codes(const Mat& rows) const override {
    return estimator->predictor->transform(estimator->preprocessing.apply(rows));
  }
};

/// A state holds 32-bit numbers, so these go as two: the value, and below it what rounding took.
Mat in_two_parts(const MatD& values) {
  const Mat rounded = values.cast<float>();
  return vstack(rounded, Mat((values - rounded.cast<double>()).cast<float>()));
}

MatD from_two_parts(const Mat& parts) {
  const Index rows = parts.rows() / 2;
  return parts.topRows(rows).cast<double>() + parts.bottomRows(rows).cast<double>();
}

class RidgeExpert : public Expert {
public:
  RidgeExpert(const State& arrays, Index columns, Index targets) {
    state = arrays;
    const Mat& centres = state.get("centres", State::any, columns);
    const Index size = centres.rows() > 0 ? centres.rows() : columns + 1;
    const Row constants = state.get("constants", 1, 3);
    const Row scales = state.get("scales", 1, columns);
    if (constants[0] < 0 || constants.tail(2).minCoeff() <= 0 || scales.minCoeff() <= 0) {
      fail("the model's kernel is malformed; train it again");
    }
    ridge_ = {constants[0],
              state.get("means", 1, columns),
              scales,
              centres,
              from_two_parts(state.get("weights", 2 * targets, size)),
              from_two_parts(state.get("axes", State::some, size)),
              constants[1],
              constants[2]};
  }

  [[nodiscard]] Opinion ask(const Mat& rows) const override {
    auto [values, variances] = ridge_(rows);
    return {std::move(values), Row::Ones(rows.rows()),
            variances.cast<double>().cwiseSqrt().cast<float>()};
  }

private:
  KernelRidge ridge_{};
};

} // namespace

Mat Member::rows(const Hypothesis& hypothesis) const {
  if (expert->takes_gaps || view.kernel || !hypothesis.samples.hasNaN()) {
    return view.rows(hypothesis);
  }
  Hypothesis whole = hypothesis;
  whole.samples = hypothesis.samples.array().isNaN().select(hypothesis.smooth, hypothesis.samples);
  return view.rows(whole);
}

void Candidate::select(const Indices& rows) {
  for (Mat& own : values) {
    own = take_rows(own, rows);
  }
  familiarity = familiarity(rows).eval();
  residual = residual(rows).eval();
}

std::shared_ptr<const Expert> method_expert(FittedEstimator estimator) {
  return std::make_shared<MethodExpert>(std::move(estimator));
}

void answer_by_folds(Candidate& candidate, const Examples& examples,
                     const std::vector<Split>& folds) {
  const FittedEstimator& whole = candidate.member.expert->estimator.value();
  const Index count = std::ssize(tested_rows(folds));
  Opinion all{Mat(count, examples.classes.count), Row(count), Row(count)};
  parallel_for(std::ssize(folds), [&](Index f) {
    const QuietScope quiet;
    const MethodExpert expert(
        FittedEstimator::fit(*whole.method, {{}, whole.settings}, examples, folds[f].train));
    const Index before = std::ssize(tested_rows({folds.begin(), folds.begin() + f}));
    for_batches(examples.samples, folds[f].test, [&](Index first, const Mat& batch) {
      Indices places(batch.rows());
      std::iota(places.begin(), places.end(), before + first);
      all.set_rows(places, expert.ask(batch));
    });
  });
  candidate = {candidate.member, {all.values}, Row::Ones(1), all.familiarity, all.residual};
}

Described::Described(const View& view, const Hypothesis& samples, int seed) {
  const QuietScope quiet;
  Random random(seed);
  state = view.learn ? view.learn(samples.smooth, random) : State();
  const View::Describe describe = view.open ? view.open(state) : view.describe;
  const Index embedding = samples.embedding.cols();
  rows = map_batches(hstack(samples.smooth, samples.embedding), all_indices(samples.smooth.rows()),
                     [&](const Mat& batch) { return describe(Hypothesis::of(batch, embedding)); });
}

Candidate ridge_candidate(View view, State state, const Hypothesis& example, const KernelFit& fit) {
  const auto& [model, left_out, variances] = fit;
  state.put("means", Mat(model.means));
  state.put("scales", Mat(model.scales));
  state.put("centres", model.centres);
  state.put("weights", in_two_parts(model.weights));
  state.put("axes", in_two_parts(model.axes));
  state.put("constants", Mat{{model.width, static_cast<float>(model.ridge),
                              static_cast<float>(model.usual_variance)}});
  return {ridge_member(std::move(view), state, example, left_out.cols()),
          {left_out},
          Row::Ones(1),
          Row::Ones(variances.size()),
          variances.cwiseSqrt()};
}

Candidate fit_ridge(const View& view, const Hypothesis& samples, const Regression& problem,
                    int seed) {
  Described own(view, samples, seed);
  return ridge_candidate(view, own.state, samples.rows({0}),
                         fit_kernel_ridge(mapped(own.rows), view.kernel.value(), problem));
}

Member ridge_member(View view, const State& state, const Hypothesis& example, Index targets) {
  view.describe = view.open ? view.open(state) : view.describe;
  const auto expert = std::make_shared<RidgeExpert>(state, view.rows(example).cols(), targets);
  return {std::move(view), expert};
}

} // namespace vicinal
