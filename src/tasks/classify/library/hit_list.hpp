#pragma once

#include "pipeline/pipeline.hpp"

namespace vicinal {

/// Compares queries with each reference, by their cosine in the view that the kind trusts most.
class HitList {
public:
  /// The pipeline is borrowed.
  HitList(const Pipeline& pipeline, const Mat& references);

  /// A column for each reference. What a query lacks is left out of both.
  [[nodiscard]] Mat similarities(const Mat& queries) const;

private:
  [[nodiscard]] Mat described(const Hypothesis& hypothesis) const;
  [[nodiscard]] Mat cosines(const Hypothesis& hypothesis) const;

  const Pipeline& pipeline_;
  View view_;
  Matrix references_; // of unit length
};

} // namespace vicinal
