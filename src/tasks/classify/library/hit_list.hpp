#pragma once

#include "pipeline/fitted_kind.hpp"
#include "pipeline/preprocessing.hpp"

namespace vicinal {

/// Compares queries with each reference, by their cosine in the view that the kind trusts most.
class HitList {
public:
  /// The kind is borrowed. The samples' own `values` are preprocessed.
  HitList(const FittedKind& kind, const std::vector<View>& views, Preprocessing values,
          const Mat& references);

  /// A column for each reference. What a query lacks is left out of both.
  [[nodiscard]] Mat similarities(const Mat& queries) const;

private:
  [[nodiscard]] Mat described(const Hypothesis& hypothesis) const;
  [[nodiscard]] Mat cosines(const Hypothesis& hypothesis) const;

  const FittedKind& kind_;
  Preprocessing values_;
  View view_;
  Matrix references_; // of unit length
};

} // namespace vicinal
