#pragma once

#include "numeric/classes.hpp"

namespace vicinal {

/// What a model makes of some samples.
struct Opinion {
  /// A column for each class, or for each quantity.
  Mat values;
  /// How near each sample lies to an atom whose class carries its code, from 0 to 1.
  Row familiarity;
  /// How much of each sample the model leaves unexplained.
  Row residual;

  [[nodiscard]] Opinion rows(const Indices& chosen) const {
    return {take_rows(values, chosen), familiarity(chosen), residual(chosen)};
  }
  void set_rows(const Indices& chosen, const Opinion& part) {
    values(chosen, Eigen::all) = part.values;
    familiarity(chosen) = part.familiarity;
    residual(chosen) = part.residual;
  }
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
  [[nodiscard]] virtual Opinion assess(const MatRef& samples) const {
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

  /// The samples with their gross errors replaced.
  [[nodiscard]] virtual Mat repair(const MatRef& samples) const = 0;
  /// The samples with their NaNs replaced.
  [[nodiscard]] virtual Mat fill(const MatRef& samples) const = 0;

  /// The samples as their atoms explain them. NaNs are ignored.
  [[nodiscard]] virtual Mat rebuild(const MatRef& samples) const = 0;

  [[nodiscard]] virtual const Mat& atoms() const = 0;
  [[nodiscard]] virtual const Classes& atom_classes() const = 0;
  [[nodiscard]] virtual bool has_atom_per_sample() const = 0;
};

} // namespace vicinal
