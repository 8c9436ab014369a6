#pragma once

#include "model/method.hpp"
#include "model/preprocessing.hpp"

namespace vicinal {

/// Borrowed raw samples, of which a fit may use some rows.
struct Examples {
  View samples;
  Classes classes;
};

Shape shape_of(const Examples& examples, const Indices& rows);

/// Preprocessing followed by a fitted method.
class Pipeline {
public:
  Pipeline(const Method& method, Settings settings, const Shape& shape, State state);

  /// Fits on those rows. An `earlier` fit on the same rows lends what is still valid.
  static Pipeline fit(const Method& method, const Choices& choices, const Examples& examples,
                      const Indices& rows, const Pipeline* earlier = nullptr);

  /// Runs step(first row, preprocessed batch) over the rows, in parallel.
  void for_batches(const View& samples, const Indices& rows,
                   const std::function<void(Index, const Mat&)>& step) const;
  /// Stacks the results of a step.
  [[nodiscard]] Mat map(const View& samples, const Indices& rows,
                        const std::function<Mat(const Mat&)>& step) const;
  [[nodiscard]] Mat scores(const View& samples, const Indices& rows) const;

  [[nodiscard]] bool is_recogniser() const {
    return dynamic_cast<const Recogniser*>(predictor.get()) != nullptr;
  }
  /// Throws unless the predictor is one.
  [[nodiscard]] const Recogniser& recogniser() const;

  const Method* method;
  Settings settings;
  Shape shape;
  State state;
  Preprocessing preprocessing;
  std::shared_ptr<const Predictor> predictor;
  std::vector<SolverReport> solvers;
  std::any memo;

private:
  Settings requested_;
};

} // namespace vicinal
