#include "tasks/importance.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "numeric/curves.hpp"
#include "numeric/subspace.hpp"
#include "tasks/prepare.hpp"

namespace vicinal {
namespace {

/// Orthonormal rows: where the `centred` samples vary most, and where they vary with their
/// `scores`. A model of few samples has learned no other directions.
Mat probing_axes(const Mat& centred, const Mat& scores) {
  constexpr Index most_axes = 48;
  constexpr Index most_outputs = 16;
  const auto first = [](const Mat& rows, Index count) {
    const Mat axes = principal_axes(rows.cast<double>()).vectors.cast<float>();
    return Mat(axes.topRows(std::min(count, axes.rows())));
  };
  const Mat main = first(centred, most_axes);
  const Mat telling =
      first(t_times(Mat(scores.rowwise() - column_means(scores)), centred), most_outputs);
  const Mat rest = telling - times(times_t(telling, main), main);
  constexpr float rounding = 1e-2F;
  return rest.norm() > rounding ? vstack(main, first(rest, most_outputs)) : main;
}

/// From the model's own features to the given ones.
Row as_given(const Task& task, const Row& own) {
  const Kind& kind = *task.kind;
  const Index values = kind.working.size();
  const Row all =
      hstack(kind.at_given_size(own.head(values)).cwiseMax(0), own.tail(kind.embedding));
  Row shares = Row::Zero(task.given_features());
  for (Index k = 0; k < all.size(); ++k) {
    shares[task.coding ? task.coding->sources[k] : k] += all[k];
  }
  return shares.sum() > 0
             ? Row(shares / shares.sum())
             : Row(Row::Constant(shares.size(), 1 / static_cast<float>(shares.size())));
}

} // namespace

/// The scores' changes along the axes, each over one deviation, are turned back into features. For
/// a linear model their squares are the CAR scores of Zuber and Strimmer (2011).
Mat importances(const Task& task) {
  constexpr Index enough_samples = 300;
  constexpr Index most_probes = 24;
  constexpr float step = 0.5F; // in deviations: a vote is rough at smaller scales
  if (!task.support.has_classes()) {
    fail("a model of ", task.method->name, " with shape=", task.kind->shape,
         " keeps no samples, so it cannot tell what matters; lclrd, llc, regress and pls can");
  }
  const MatRef kept = task.kept().samples;
  const Mat samples = take_rows(kept, Random(0).choose(all_indices(kept.rows()), enough_samples));
  Mat centred = samples.rowwise() - column_means(samples);
  // Values in no order may each have their own units.
  Row units = centred.colwise().stableNorm();
  if (task.kind->drawing != Kind::Drawing::bars) {
    units.head(task.kind->working.size())
        .setConstant(units.head(task.kind->working.size()).maxCoeff());
  }
  if (task.kind->drawing ==
      Kind::Drawing::curve) { // or a blind end of the axis would fill the axes
    constexpr float times_usual = 3;
    const Row noise = noise_along(samples);
    units.array() *=
        (noise.array() / (times_usual * quantile(noise, 0.5F) + 1e-2F * noise.maxCoeff() + 1e-30F))
            .max(1.0F)
            .square();
  }
  centred.array().rowwise() /= units.array().max(std::numeric_limits<float>::min()).eval();
  const Mat scores = task.find(samples, Need::scores).scores;
  const Mat axes = probing_axes(centred, scores);
  const Row spreads =
      times_t(centred, axes).colwise().norm() / std::sqrt(static_cast<float>(centred.rows()));
  const Mat moves = step * spreads.asDiagonal() * axes * units.asDiagonal();

  const Index outputs = task.info.learns_numbers ? scores.cols() : 1;
  const Index probes = axes.rows() > 0 ? std::min(most_probes, samples.rows()) : 0;
  std::vector<Mat> squares(probes, Mat(outputs, samples.cols()));
  parallel_for(probes, [&](Index i) {
    // At a training sample itself, any move would only lead away from that one.
    const Row between = (samples.row(i) + samples.row((i + 1) % samples.rows())) / 2;
    const Mat both = task.find(vstack(moves, -moves).rowwise() + between, Need::scores).scores;
    Mat slopes = both.topRows(axes.rows()) - both.bottomRows(axes.rows());
    slopes /= std::max(scores.cwiseAbs().maxCoeff(), std::numeric_limits<float>::min());
    for (Index k = 0; k < outputs; ++k) {
      const Mat own = outputs > 1 ? Mat(slopes.col(k)) : slopes;
      squares[i].row(k) = times(row_gram(own), axes).cwiseProduct(axes).colwise().sum();
    }
  });
  Mat sums = Mat::Zero(outputs, samples.cols());
  for (const Mat& one : squares) {
    sums += one;
  }
  Mat shares(outputs, task.given_features());
  for (Index k = 0; k < outputs; ++k) {
    shares.row(k) = as_given(task, sums.row(k));
  }
  return shares;
}

} // namespace vicinal
