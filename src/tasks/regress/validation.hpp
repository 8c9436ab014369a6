#pragma once

#include "tasks/regress/fusion.hpp"

namespace vicinal {

/// What a regressor finds of its own samples when they are left out, and so how far it may err.
class Validation {
public:
  Validation() = default;
  /// Before anything is found: it only scales those reference values.
  Validation(Mat given, const Classes& classes);
  /// From a model file's arrays, with the `given` values that were learned from.
  Validation(Mat given, const Classes& classes, const State& arrays);

  /// Takes the `found` answers. With few samples, the same ones that chose the model would show too
  /// small an error, so those are answered again with all choices inside the folds.
  void learn(Found found, const Learned& learned, const Classes& classes, int seed);
  [[nodiscard]] State state() const;

  /// From the targets' own units to a mean of 0 and a deviation of 1, and back.
  [[nodiscard]] Mat as_targets(const Mat& own) const;
  [[nodiscard]] const Row& means() const { return means_; }
  [[nodiscard]] const Row& scales() const { return scales_; }
  /// The variances become deviations.
  [[nodiscard]] Found in_units(Found found) const;
  /// The kept samples' left-out answers, in the targets' units.
  [[nodiscard]] Found left_out() const { return in_units(left_out_); }

  [[nodiscard]] double error(Index target) const;
  [[nodiscard]] double r2(Index target) const {
    return 1 - std::pow(error(target) / scales_[target], 2);
  }
  /// The number of deviations within which that share of new samples' errors lie. If a few samples
  /// of the `field` have set the deviation, it is less sure.
  [[nodiscard]] double reach(Index target, double coverage, Index field = 0) const;
  /// The rows whose left-out error is so large that a slip in their reference value may explain it.
  [[nodiscard]] Indices suspects(Index target, const Classes& classes) const;
  enum class Refutation { none, refuted, slipped, impossible };
  /// Judges the reference `value` of a row that was not learned from: whether the other samples
  /// refute it; if so, whether a slipped decimal explains it; and whether it lies past any that
  /// could be true.
  [[nodiscard]] Refutation refutation_of(Index row, Index target, float value) const;

  /// The reference values that are learned from.
  Mat values;

private:
  /// The size of each known sample's left-out error.
  [[nodiscard]] Row errors(Index target) const;
  /// Each left-out error, over the size that the variance and the level foretold.
  [[nodiscard]] Row misses(Index target) const;
  void measure();

  Row means_;
  Row scales_;
  Indices specimens_;
  Found left_out_;
  /// A deviation is multiplied by 1 + growth · |value|.
  Row growths_;
  /// Over 1 if the left-out samples have also chosen the model.
  float optimism_ = 1;
  /// The root mean square of the misses.
  Row factors_;
};

} // namespace vicinal
