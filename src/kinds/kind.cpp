// Unless a kind knows better, values are compared place by place.
#include "kinds/kind.hpp"

#include "numeric/curves.hpp"

namespace vicinal {
namespace {

class FittedFlat : public FittedKind {
public:
  void remove_noise(Hypothesis& hypothesis) const override {
    hypothesis.smooth = interpolated_rows(hypothesis.smooth);
  }
};

} // namespace

std::shared_ptr<const FittedKind> Kind::fitted(const State& /*kept*/) const {
  return std::make_shared<FittedFlat>();
}

float Kind::one_shot_radius(Index classes) const {
  constexpr float for_two = 0.4F; // chance easily sets a few classes apart
  return std::min(for_two * static_cast<float>((classes - 1) * (classes - 1)),
                  widest_one_shot_radius);
}

Mat mask_of(const Schema& schema, const ImageShape& image) {
  Mat inside = Mat::Ones(image.height, image.width);
  if (schema.region && schema.image == image) {
    float* next = inside.data();
    for (Index k = 0; const Index run : schema.region->mask) {
      next = std::fill_n(next, run, static_cast<float>(k++ % 2));
    }
  }
  return inside;
}

double place_of(const Schema& schema, Index k) {
  const auto own = static_cast<double>(k);
  return schema.frame > 0
             ? own * (schema.rate > 0 ? schema.rate : 1) / static_cast<double>(schema.frame)
         : schema.axis.empty() ? own
                               : schema.axis[k];
}

Gate with_defaults(std::map<std::string, float> coefficients) {
  coefficients.emplace("ridge.excess",
                       -5); // a process that finds a sample strange abstains
  return {coefficients};
}

std::vector<View> Kind::views_for(Use use, const State& kept, bool current) const {
  std::vector<View> all = views(kept);
  std::erase_if(all, [&](const View& view) {
    const bool is_retired = view.use == Use::retired || view.use == Use::retired_for_classes;
    return use == Use::quantities ? view.use == Use::classes || view.use == Use::retired
                                  : view.use == Use::quantities || (is_retired && current);
  });
  return all;
}

DetectorConfig Kind::detector_config(const CommonOptions& options, const State& scales) const {
  const Preprocessing preprocessing(options, scales, features);
  const bool is_table = DataStats{.features = features}.is_table();
  // A column that has never varied has no unit, so any change in it counts for many deviations.
  constexpr float deviations = 10;
  const Row constants = is_table && scales.has("constants")
                            ? Row(with_nan(scales.get("constants", 1, features)))
                            : Row();
  const auto describe = [=](const Mat& samples) {
    Mat rows = preprocessing.apply(samples);
    for (Index j = 0; j < constants.size(); ++j) {
      if (!std::isnan(constants[j])) {
        rows.col(j) = (samples.col(j).array() != constants[j]).cast<float>() * deviations /
                      std::sqrt(static_cast<float>(rows.cols()));
      }
    }
    return rows;
  };
  // The robust fit suits directions, and any atoms can rebuild a few values.
  const bool fits = !is_table && preprocessing.scaling() == Scaling::unit;
  constexpr float small_ridge = 0.03F; // columns that follow each other must go on doing so
  DetectorConfig all{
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
