#include "kinds/picture/views.hpp"

#include "kinds/picture/edges.hpp"
#include "pipeline/presets.hpp"

namespace vicinal {

namespace {

/// Light and pose vary within a class, and far atoms help to rebuild them.
Settings picture_defaults(Settings own) {
  own.merge(with_shortlist(64, 1.5, 0.003));
  own.insert({{"metric", "lda"}, {"alpha", 0.0}});
  return own;
}

} // namespace

std::map<std::string, Preset> pixel_presets() {
  // Empirical: each stage's candidates, the margin by which one must win, and the least class size.
  const Search search{{grid({{"repair_scope", {"all"}}}), 0.01}, // for damaged training pictures
                      {{with_metric("lda", 1), with_metric("mixed", 3)}},
                      {{with_shortlist(40, 1, 0.1), with_shortlist(128, 2, 0.0005)}},
                      {grid({{"alpha", {1.0}}}), 0.02, 8}};
  return {{"lclrd", {picture_defaults({}), search}}};
}

std::map<std::string, Preset> descriptor_presets() {
  const Search search{{{with_shortlist(30, 1, 0.05), with_shortlist(128, 2, 0.0005)}},
                      {grid({{"shrinkage", {3.0}}}), 0.002}};
  // The low rank is for wrong labels, which are wrong in every view.
  return {{"lclrd",
           {picture_defaults({{"repair_scope", "none"}, {"shrinkage", 0.5}}), search, {"alpha"}}}};
}

View edge_view(const char* name, const ImageShape& shape, float black, const EdgeScale& scale) {
  const Reduction reduction(shape, scale.pixels);
  const Edges edges(reduction.shape, scale.cell, scale.smoothing);
  const auto describe = [=](const Hypothesis& hypothesis) {
    Mat rows(hypothesis.samples.rows(), edges.size());
    for (Index i = 0; i < rows.rows(); ++i) {
      rows.row(i) = edges(reduction(brightness(&hypothesis.smooth(i, 0), shape).array() - black));
      if (std::isnan(hypothesis.samples.row(i).sum())) {
        const Plane hidden = edges.pooled(
            reduction(plane_of(&hypothesis.samples(i, 0), shape, 0).array().isNaN().cast<float>()));
        for (Index cell = 0; cell < hidden.size(); ++cell) {
          if (hidden.data()[cell] > 0.5F) {
            rows.row(i).segment<Edges::directions>(cell * Edges::directions).setConstant(NAN);
          }
        }
      }
    }
    return rows;
  };
  return {.name = name,
          .features = edges.size(),
          .describe = describe,
          .prior = scale.prior,
          .presets = descriptor_presets(),
          .augmented = true};
}

View texture_view(const ImageShape& shape, float black) {
  constexpr Index most_pixels = 4096; // texture is fine detail, and is lost in fewer
  constexpr float coarse_blur = 1.5F; // in pixels, for a second scale
  const Reduction reduction(shape, most_pixels);
  const auto side = static_cast<float>(std::sqrt(reduction.shape.size()));
  const Edges quarters(reduction.shape, side / 2);
  const Edges coarse(reduction.shape, side / 2, coarse_blur);
  const auto describe = [=](const Hypothesis& hypothesis) {
    Mat rows(hypothesis.samples.rows(), quarters.size() + coarse.size());
    for (Index i = 0; i < rows.rows(); ++i) {
      const Plane plane = reduction(brightness(&hypothesis.smooth(i, 0), shape).array() - black);
      rows.row(i) << quarters(plane), coarse(plane);
    }
    return rows;
  };
  return {.name = "texture",
          .features = quarters.size() + coarse.size(),
          .describe = describe,
          .prior = 2,
          .presets = descriptor_presets(),
          .spatial = false};
}

View colour_view(const ImageShape& shape, float black, float white) {
  constexpr Index levels = 5; // a channel: more tell closer colours apart, but follow the light
  constexpr float last_place = levels - 1.001F; // so that the level above it exists
  constexpr float guard = 1e-20F;
  const auto describe = [=](const Hypothesis& hypothesis) {
    Mat rows = Mat::Zero(hypothesis.samples.rows(), levels * levels * levels);
    const float scale = levels / std::max(white - black, guard);
    for (Index i = 0; i < rows.rows(); ++i) {
      for (Index j = 0; j < shape.size(); j += 3) {
        // A pixel is shared among the eight nearest colours, so that a small change stays small.
        const Eigen::Array3f place =
            ((Eigen::Array3f::Map(&hypothesis.smooth(i, j)) - black) * scale - 0.5F)
                .max(0.0F)
                .min(last_place);
        const Eigen::Array3i low = place.cast<int>();
        const Eigen::Array3f up = place - low.cast<float>();
        for (int corner = 0; corner < 8 && !std::isnan(hypothesis.samples(i, j)); ++corner) {
          const Eigen::Array3i step(corner / 4, corner / 2 % 2, corner % 2);
          const Eigen::Array3i bin = low + step;
          rows(i, (bin[0] * levels + bin[1]) * levels + bin[2]) +=
              (step > 0).select(up, 1 - up).prod();
        }
      }
    }
    return Mat(rows.array().pow(0.5F));
  };
  return {.name = "colour",
          .features = levels * levels * levels,
          .describe = describe,
          .prior = 2,
          .presets = descriptor_presets(),
          .spatial = false};
}

} // namespace vicinal
