#pragma once

#include "methods/methods.hpp"
#include "numeric/neighbours.hpp"
#include "vicinal/projections.hpp"

namespace vicinal {

/// Predicts by the nearest training sample, in the space that `transform` leads to.
class SubspacePredictor : public Predictor {
public:
  SubspacePredictor(const ProjectionOptions& options, const DataStats& stats, const State& state,
                    Index dimensions);

  [[nodiscard]] Mat scores(const MatRef& samples) const override;

private:
  [[nodiscard]] Mat compared(Mat points) const;

  bool cosine_;
  Mat references_;
  Classes classes_;
  std::optional<NeighbourSearch> search_;
};

/// `own` are the stages for the method's own options.
Search subspace_search(const Search& own, const DataStats& stats);

/// For the methods that hold a number for each pair of samples.
void limit_pairs(const char* method, const DataStats& stats);

} // namespace vicinal
