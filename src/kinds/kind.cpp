// Unless a kind knows better, values are compared place by place.
#include "kinds/kind.hpp"

#include "numeric/curves.hpp"

namespace vicinal {
namespace {

class FittedFlat : public FittedKind {
public:
  explicit FittedFlat(Index features) : features_(features) {}

  [[nodiscard]] std::vector<View> views() const override { return {{"values", features_}}; }

  void mend(Hypothesis& hypothesis) const override {
    hypothesis.smooth = interpolated_rows(hypothesis.smooth);
  }

private:
  Index features_;
};

/// Any atoms can rebuild a few values, so a table's row is compared with its neighbours' mean.
Inspected::Errors by_neighbours(const Mat& good) {
  constexpr Index most_neighbours = 3; // enough that one stray good row hides no fault
  return [good](const Mat& rows, const Admits& admits) {
    Mat errors = rows;
    for (Index i = 0; const auto& near : NeighbourSearch(good).nearest(
                          rows, std::min(good.rows() / 2, Index{most_neighbours}), admits)) {
      for (const Neighbour& one : near) {
        errors.row(i) -= good.row(one.index) / near.size();
      }
      ++i;
    }
    return Mat(errors.cwiseAbs2());
  };
}

} // namespace

std::shared_ptr<const FittedKind> Kind::fitted(const State& /*kept*/) const {
  return std::make_shared<FittedFlat>(features);
}

Inspected Kind::inspected(const Preprocessing& preprocessing) const {
  return {.describe = [=](const Hypothesis& given) { return preprocessing.apply(given.smooth); },
          .grid = layout,
          .explain = DataStats{.features = features}.is_table()
                         ? by_neighbours
                         : by_robust_fit(1, std::identity())};
}

} // namespace vicinal
