#pragma once

#include "numeric/plane.hpp"

namespace vicinal {

/// Where a warp looks: down and right as shares of the sides, the angle in radians, and the
/// logarithm of the scale.
using Pose = Eigen::RowVector4f;

/// Changes of a pose that move the pixels about equally far.
inline Pose pose_units() { return {1, 1, 1.75F, 1}; }

/// A B-spline blurs a little, but just as much wherever between the pixels it looks.
enum class Interpolation { linear, cubic, spline };

/// Past its edges the plane goes on as it ends.
Plane warped(const Plane& plane, const Pose& pose, Interpolation interpolation);

/// Warps every channel of a sample.
Row warped(const float* sample, const ImageShape& shape, const Pose& pose,
           Interpolation interpolation);

/// The pose that undoes this one.
Pose inverse(const Pose& pose, const ImageShape& shape);

/// 1 where the warp looks inside the plane, and 0 elsewhere.
Plane within_frame(const ImageShape& shape, const Pose& pose);

} // namespace vicinal
