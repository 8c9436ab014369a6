#pragma once

#include "kinds/picture/warp.hpp"
#include "pipeline/state.hpp"

namespace vicinal {

/// Finds the shift and the turn at which a picture best matches the mean of some good ones, to a
/// fraction of a pixel. A search on a coarse grid is followed by Lucas and Kanade's steps.
class Aligner {
public:
  /// From planes of that shape. It is empty if they show nothing at one place, as textures do not.
  /// `inside` is 1 where to look, and else 0.
  static State learn(const std::vector<Plane>& planes, const Plane& inside);
  Aligner(const ImageShape& shape, const State& state);

  [[nodiscard]] Pose operator()(const Plane& plane) const { return pose_of(pyramid(plane)); }

private:
  /// One plane at each level's size, the finest first.
  using Pyramid = std::vector<Plane>;
  struct Level {
    ImageShape shape;
    Blur shrink;
    /// The model, 1, and the model's slopes along a shift down, a shift across and a turn.
    Mat basis = {};
    Row weights = {};
  };
  struct Trial;

  explicit Aligner(const ImageShape& shape);
  void set_model(const Plane& model, const Plane& weights);
  /// The poses that the search tries. With `any_turn`, they go all round.
  void set_starts(bool any_turn);
  [[nodiscard]] Pyramid pyramid(const Plane& plane, std::size_t first = 0) const;
  [[nodiscard]] Pose pose_of(const Pyramid& planes) const;
  /// Returns the share of the plane's variance that the model leaves.
  static float refine(const Level& level, const Plane& plane, int steps, Pose& pose);

  std::vector<Level> levels_;
  Mat starts_;
  /// The coarsest model as a picture shows it at each start: centred, and at unit length.
  Mat moved_models_;
};

} // namespace vicinal
