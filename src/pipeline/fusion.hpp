#pragma once

#include "pipeline/predictor.hpp"

#include <map>
#include <string>

// Each view v of each hypothesis h gives class scores s(h, v). They are fused by a log-linear gate:
//
//     s = Σ g(h, v) s(h, v) / Σ g(h, v)
//     g(h, v) = w(v) exp(θ · φ(h) + θ · φ(h, v) - penalty(h))
//
// The features φ have names. benchmarks/fit_gate.py fits their coefficients θ for each kind of
// data, and each model fits the views' weights w and the penalties on its held-out samples.
namespace vicinal {

/// By name, a value for each sample.
using Features = std::map<std::string, Row>;

/// What the views make of one hypothesis about some rows of a batch.
struct Evidence {
  struct OfView {
    float weight;
    Features features;
    Prediction prediction;
  };

  /// The step that made the hypothesis, or "given".
  std::string correction;
  Indices rows;
  Features features;
  std::vector<OfView> views = {};
};

/// A name that is absent counts as 0.
struct Gate {
  std::map<std::string, float> coefficients = {};
  /// By correction.
  std::map<std::string, float> log_penalties = {};
  /// A sample is as familiar as its most familiar hypothesis, as thresholds of release 0.2 expect.
  bool is_lenient = false;
};

/// The mean of the views' predictions under the gate, and the sum of their gate weights.
std::pair<Prediction, Row> pooled(const Evidence& evidence, const Gate& gate);

/// For that many rows. Familiarities and residuals are fused as the scores are.
Prediction fuse(const std::vector<Evidence>& evidence, Index rows, const Gate& gate);

} // namespace vicinal
