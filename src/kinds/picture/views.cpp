#include "kinds/picture/views.hpp"

#include "kinds/picture/edges.hpp"
#include "kinds/ridge_views.hpp"
#include "pipeline/presets.hpp"

namespace vicinal {

namespace {

/// Light and pose vary within a class, and far atoms help to rebuild them.
Settings picture_defaults(Settings own) {
  own.merge(with_shortlist(64, 1.5, 0.001));
  own.insert({{"metric", "lda"}, {"alpha", 0.0}, {"shrinkage", 0.02}});
  return own;
}

Preset pixel_preset() {
  return {picture_defaults({}), Search{{grid({{"repair_scope", {"all"}}}), 0.01}}};
}

Preset descriptor_preset() { return {picture_defaults({{"repair_scope", "none"}}), Search()}; }

struct EdgeScale {
  /// A larger picture is first shrunk to about this many.
  Index pixels;
  /// The side of a cell, and the blur before the gradient, in those pixels.
  float cell;
  float smoothing = 0;
  float prior;
};

/// The edges of the brightness above `black`.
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
          .preset = descriptor_preset(),
          .augmented = true};
}

/// The fine and the coarse edges in each quarter of the picture.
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
          .preset = descriptor_preset(),
          .spatial = false};
}

/// How much there is of each of 125 colours.
View colour_view(const ImageShape& shape, float black, float white) {
  constexpr Index levels = 5; // a channel: more tell closer colours apart, but follow the light
  constexpr float last_place = levels - 1.001F; // so that the level above it exists
  constexpr float epsilon = 1e-20F;
  const auto describe = [=](const Hypothesis& hypothesis) {
    Mat rows = Mat::Zero(hypothesis.samples.rows(), levels * levels * levels);
    const float scale = levels / std::max(white - black, epsilon);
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
          .preset = descriptor_preset(),
          .spatial = false};
}

} // namespace

std::vector<View> picture_views(const ImageShape& shape, Index embedding, const State& kept) {
  const auto known = [&](const char* name) {
    return kept.has(name) ? kept.get(name, 1, 1)(0, 0) : 0;
  };
  const float black = known("black");
  const float white = known("white");
  const float cell = std::clamp(known("cell"), 2.0F, 3.0F);
  std::vector<View> views{
      {.name = "values",
       .features = shape.size(),
       .prior = 2,
       .preset = pixel_preset(),
       .blind_after = Step::registering},
      edge_view("edges", shape, black, {.pixels = 1600, .cell = cell, .prior = 4}),
      edge_view("outline", shape, black,
                {.pixels = 1024, .cell = 4.5F, .smoothing = 0.5F, .prior = 2})};
  views.back().blind_after = Step::uncovering;
  // Photographs are not aligned, so these say what is in them and hardly where.
  if (shape.channels == 3 || std::min(shape.height, shape.width) >= 48) {
    views.push_back(texture_view(shape, black));
  }
  if (shape.channels == 3) {
    views.push_back(colour_view(shape, black, white));
  }
  if (embedding > 0) {
    const auto describe = [](const Hypothesis& hypothesis) { return hypothesis.embedding; };
    views.push_back({.name = "network",
                     .features = embedding,
                     .describe = describe,
                     .prior = 50,
                     .preset = descriptor_preset(),
                     .spatial = false});
    views.emplace_back(ridge_view("network", 1, {}, {}, Use::quantities)).describe = describe;
    return views;
  }
  // The kernel views tell classes apart by what the others discard: level, tint or single dots.
  const auto edges = [view = edge_view("", shape, 0, {.pixels = 1024, .cell = 3.5F, .prior = 1})](
                         const Mat& samples) {
    return view.describe({.samples = samples, .smooth = samples});
  };
  views.insert(views.end(),
               {values_view(0.06F), used_for(Use::retired, ranks_view(0.3F, shape.size())),
                ridge_view("edges", 0.3F, edges, {}, Use::retired_for_classes), level_view(0.06F)});
  return views;
}

} // namespace vicinal
