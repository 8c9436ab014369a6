#pragma once

#include "pipeline/predictor.hpp"
#include "pipeline/selection/conformal.hpp"
#include "pipeline/state.hpp"

#include <optional>

namespace vicinal {

/// What turns a pipeline's predictions into probabilities and rejections. A row that a model has
/// no use or no samples for is empty.
struct Calibration {
  /// One value.
  Row inverse_temperature = {};
  /// For class weights, what to add to each class's scores.
  Row offsets = {};
  /// What known samples' measures of novelty are like.
  Mat standards = {};
  /// In place of those, four numbers for the answers of a model from release 0.4 or before.
  Row usual_misfits = {};
  /// The sorted familiarities of left-out known samples. A threshold is a conformal quantile of
  /// them.
  Row familiarities = {};
  /// The training data's least and greatest value, which bound a repair.
  Row value_range = {};
  /// One value: the share of the model's own labels that may be wrong, as inferred ones are.
  Row label_noise = {};
  /// One value: how many samples from the field set the temperature and the familiarities.
  Row field_samples = {};
  /// One value, if no sample could be held out: the distance from a class's sample, over that to
  /// the next class's, at which an answer is trusted half.
  Row one_shot_radius = {};

  [[nodiscard]] bool has_probabilities() const { return inverse_temperature.size() > 0; }
  [[nodiscard]] bool is_from_field() const { return field_samples.size() > 0; }
  /// Takes over what the field's samples set in an `earlier` one, if any did.
  void keep_field_part(const Calibration& earlier);

  /// Takes its arrays out of the state, and checks them.
  static Calibration extract(State& state, Index classes);
  [[nodiscard]] State state() const;

  /// Sets the standards and the familiarities, from left-out samples of classes of that size.
  void learn_known(const Mat& measures, float class_size);
  /// Sets the offsets at which classes of those `sizes` count alike, and the temperature.
  void balance(const Mat& scores, const Indices& truth, const Row& sizes);

  [[nodiscard]] Mat with_offsets(Mat scores) const;
  /// Class probabilities. They tend to even odds as `trusts` fall, and for a query that is less
  /// familiar than any known sample.
  [[nodiscard]] Mat probabilities(const Mat& scores, const Row& familiarity,
                                  const Row& trusts) const;
};

} // namespace vicinal
