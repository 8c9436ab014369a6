#pragma once

#include "kinds/picture/edges.hpp"
#include "kinds/picture/warp.hpp"
#include "pipeline/state.hpp"

namespace vicinal {

/// Finds the pose at which a low-rank basis of the training pictures explains most of a picture's
/// edges. It needs no class.
class Registrar {
public:
  /// The planes are of that shape, and no lower than 0.
  static State learn(const std::vector<Plane>& planes, const ImageShape& shape);
  Registrar(const ImageShape& shape, const State& state);

  struct Found {
    /// A row for each plane.
    Mat poses;
    /// The logarithm of how many times less each leaves unexplained.
    Eigen::ArrayXf gains;
  };
  [[nodiscard]] Found find(const std::vector<Plane>& planes) const;

private:
  struct Level {
    Edges edges;
    const char* name;
    Index rank;
    Mat axes = {};
  };
  static std::array<Level, 2> levels_for(const ImageShape& shape);

  /// The cost of each plane at its row of `poses`.
  static Eigen::ArrayXf costs(const Level& level, const std::vector<Plane>& planes,
                              const Mat& poses);
  /// Moves each pose along each axis in turn, to the low point of a parabola through three costs.
  static void descend(const Level& level, const std::vector<Plane>& planes, float step, Mat& poses);

  Reduction reduction_;
  std::array<Level, 2> levels_;
};

} // namespace vicinal
