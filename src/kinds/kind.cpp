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

} // namespace

std::shared_ptr<const FittedKind> Kind::fitted(const State& /*kept*/) const {
  return std::make_shared<FittedFlat>(features);
}

std::vector<KernelView> Kind::quantity_views() const {
  KernelView network{"network", 1};
  network.open = [size = embedding](const State&) {
    return [=](const Mat& samples) { return Mat(samples.rightCols(size)); };
  };
  std::vector<KernelView> views = embedding > 0 ? std::vector{network} : kernel_views();
  // A rank stops at the last training sample, and shows no doubt beyond it.
  std::erase_if(views, [](const KernelView& view) { return view.name == "ranks"; });
  return views;
}

Checklist Kind::checklist(const CommonOptions& options, const State& scales) const {
  const Preprocessing preprocessing(options, scales, features);
  const auto describe = [=](const Mat& samples) { return preprocessing.apply(samples); };
  const bool is_table = DataStats{.features = features}.is_table();
  // The robust fit suits directions, and any atoms can rebuild a few values.
  const bool fits = !is_table && preprocessing.scaling() == Scaling::unit;
  constexpr float small_ridge = 0.03F; // columns that follow each other must go on doing so
  Checklist all{
      {{"values", describe, fits ? by_robust_fit(1, std::identity()) : by_neighbours, layout},
       {.name = "subspace",
        .describe = describe,
        .explain = by_subspace(small_ridge),
        .weight = 0}}};
  if (!is_table) { // a few values may well all be 0
    all.levels = [](const Mat& samples) { return gains_and_offsets(samples); };
  }
  return all;
}

} // namespace vicinal
