#pragma once

#include "numeric/classes.hpp"

namespace vicinal {

/// What a model makes of some samples.
struct Prediction {
  /// A column for each class.
  Mat scores;
  /// How much each sample is like a known class, from 0 to 1.
  Row familiarity;
  /// The share of each sample's length that its code leaves unexplained.
  Row residual;
  /// Where hypotheses were fused, the share that went to each sample as it was given.
  Row intact = {};

  void set_rows(Index first, const Prediction& part) {
    scores.middleRows(first, part.scores.rows()) = part.scores;
    familiarity.segment(first, part.scores.rows()) = part.familiarity;
    residual.segment(first, part.scores.rows()) = part.residual;
  }
};

/// What the nearest atom alone says of some samples.
struct Glance {
  Indices classes;
  /// A column for each: its distance over that of the nearest atom of another class, in the metric;
  /// the same ratio in the samples' own space; and its distance there.
  enum Measure : std::uint8_t { ratio, own_ratio, distance };
  Mat measures;
};

class Recogniser;

/// Applies a fitted method to batches of preprocessed rows. It may borrow from its `State`.
class Predictor {
public:
  Predictor() = default;
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  virtual ~Predictor() = default;

  [[nodiscard]] virtual Mat scores(const MatRef& samples) const = 0;
  [[nodiscard]] virtual Mat transform(const MatRef& samples) const = 0;
  /// A method that knows no strangers finds every sample familiar. A recogniser ignores NaNs.
  [[nodiscard]] virtual Prediction assess(const MatRef& samples) const {
    return {scores(samples), Row::Ones(samples.rows()), Row::Ones(samples.rows())};
  }
  /// Null, unless the method has those abilities.
  [[nodiscard]] virtual const Recogniser* recogniser() const { return nullptr; }
};

/// A predictor that knows strangers and damage, and explains a sample by atoms: `transform` gives
/// the weight of each.
class Recogniser : public Predictor {
public:
  [[nodiscard]] const Recogniser* recogniser() const final { return this; }

  /// Far quicker than a code. NaNs make its measures NaN.
  [[nodiscard]] virtual Glance glance(const MatRef& samples) const = 0;

  /// The samples with their gross errors replaced.
  [[nodiscard]] virtual Mat repair(const MatRef& samples) const = 0;
  /// The samples with their NaNs replaced.
  [[nodiscard]] virtual Mat fill(const MatRef& samples) const = 0;

  /// The samples as their atoms explain them. NaNs are ignored.
  [[nodiscard]] virtual Mat rebuild(const MatRef& samples) const = 0;

  [[nodiscard]] virtual const Mat& atoms() const = 0;
  [[nodiscard]] virtual const Classes& atom_classes() const = 0;
  [[nodiscard]] virtual bool has_atom_per_sample() const = 0;
  /// The samples in a space where nearness means likeness.
  [[nodiscard]] virtual Mat places(const MatRef& samples) const = 0;
};

} // namespace vicinal
