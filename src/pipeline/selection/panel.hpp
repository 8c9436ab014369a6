#pragma once

#include "pipeline/estimator.hpp"
#include "pipeline/kernel_view.hpp"

namespace vicinal {

/// Kernel ridge models that vote beside a method, on views that keep what its own discard.
struct Panel {
  struct Voter {
    KernelModel model;
    /// Beside the method's, which is 1.
    float weight;
  };

  /// Those of the views that the state has.
  static Panel read(const std::vector<KernelView>& views, const State& arrays, Index features,
                    Index classes);
  [[nodiscard]] State state() const;

  /// The mean of the method's `scores` and the voters'. One that finds a sample strange abstains.
  /// All have less say where the method did not take it for `intact`, if that is given.
  [[nodiscard]] Mat vote(const Mat& samples, Mat scores, const Row& intact = {}) const;

  std::vector<Voter> voters;
  /// Scales the scores where all abstain, so that one temperature suits the method alone too.
  float alone = 1;
};

/// A panel as it was just fitted, which still knows what it makes of each sample that is left out.
class PanelFit {
public:
  /// On those rows, and at the views' priors. With very many classes it has no voters.
  PanelFit(std::vector<KernelView> views, const Examples& examples, Indices rows, int seed);

  /// Weighs each voter by its left-out loss, against that of the method's held-out `scores` for
  /// those rows of the examples. Returns their vote, in which no sample has set its own weights.
  Mat weigh(const Indices& rows, const Mat& scores, const Indices& truth);
  /// As `Panel::vote`, for the held-out scores of those rows of the examples.
  [[nodiscard]] Mat vote(const Indices& rows, const Mat& scores) const;
  /// For each sample that could be left out, the loss of the best voter. There may be none.
  [[nodiscard]] Eigen::ArrayXd best_losses() const;

  Panel panel;

private:
  /// With a row of the voters' weights for each of the rows.
  [[nodiscard]] Mat vote(const Indices& rows, Mat scores, const Mat& weights) const;

  Indices rows_;
  /// Those whose class has another group.
  Indices judged_;
  std::vector<Mat> left_out_;
  /// For each voter, and each judged sample.
  std::vector<Eigen::ArrayXd> losses_;
};

} // namespace vicinal
