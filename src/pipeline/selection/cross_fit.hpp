#pragma once

#include "pipeline/selection/views.hpp"

namespace vicinal {

/// A pipeline, refitted without each of some folds of its training samples.
class CrossFit {
public:
  CrossFit(const Pipeline& pipeline, const ViewedExamples& examples, std::vector<Split> folds);

  /// Runs task(a fold's pipeline, a batch of its test rows, their places in `rows`), in parallel.
  void for_each(const std::function<void(const Pipeline&, const Mat&, const Indices&)>& task) const;
  /// Of each of `rows`: by the whole pipeline, or by one of its views, which may see their
  /// variations.
  [[nodiscard]] Prediction predictions(std::optional<Index> view = {},
                                       bool augmented = false) const;
  /// The same, after stacking has set the pipeline's views' weights and its gate's penalties.
  [[nodiscard]] Prediction stack(Pipeline& pipeline);

  /// The folds' test rows in turn, and their classes.
  Indices rows;
  Indices truth;

private:
  void weigh_views(Pipeline& pipeline);

  const ViewedExamples& examples_;
  std::vector<Split> folds_;
  std::vector<Pipeline> fitted_;
};

} // namespace vicinal
