#include "kinds/picture/registration.hpp"

#include "base/parallel.hpp"
#include "numeric/random.hpp"
#include "numeric/subspace.hpp"

namespace vicinal {
namespace {

constexpr Index registered_pixels = 1024; // each pose that is tried warps them all

} // namespace

/// Wide, blurred cells see a pose from farther off, and narrow ones place it more exactly.
std::array<Registrar::Level, 2> Registrar::levels_for(const ImageShape& shape) {
  constexpr float coarse_cell = 3.2F;
  constexpr float fine_cell = 2.3F;
  constexpr Index coarse_rank = 64;
  constexpr Index fine_rank = 128;
  return {Level{{shape, coarse_cell, 0.5F}, "coarse_axes", coarse_rank},
          Level{{shape, fine_cell, 0}, "fine_axes", fine_rank}};
}

State Registrar::learn(const std::vector<Plane>& planes, const ImageShape& shape) {
  const Reduction reduction(shape, registered_pixels);
  auto levels = levels_for(reduction.shape);
  parallel_for(2, [&](Index k) {
    Level& level = levels[k];
    Mat edges(std::ssize(planes), level.edges.size());
    for (Index i = 0; i < edges.rows(); ++i) {
      edges.row(i) = level.edges(reduction(planes[i]));
    }
    constexpr Index values_per_axis = 4; // a fuller basis would explain any pose
    level.axes =
        Random(0).matrix(std::min(level.rank, level.edges.size() / values_per_axis), edges.cols());
    for (int sweep = 0; sweep < 2; ++sweep) {
      level.axes = refine_axes(edges, level.axes);
    }
  });
  State state;
  for (Level& level : levels) {
    state.put(level.name, std::move(level.axes));
  }
  return state;
}

Registrar::Registrar(const ImageShape& shape, const State& state)
    : reduction_(shape, registered_pixels), levels_(levels_for(reduction_.shape)) {
  for (Level& level : levels_) {
    level.axes = state.get(level.name, State::any, level.edges.size());
  }
}

Eigen::ArrayXf Registrar::costs(const Level& level, const std::vector<Plane>& planes,
                                const Mat& poses) {
  check_stop();
  Mat edges(poses.rows(), level.edges.size());
  for (Index i = 0; i < edges.rows(); ++i) {
    edges.row(i) = level.edges(warped(planes[i], poses.row(i), Interpolation::linear));
  }
  const Eigen::ArrayXf explained = times_t(edges, level.axes).rowwise().squaredNorm();
  // Where two poses explain as much, the nearer is likelier.
  constexpr float stiffness = 3;
  constexpr float least_unexplained = 1e-4F;
  return (1 - explained).max(least_unexplained).log() +
         stiffness * (poses.array().rowwise() / pose_units().array()).square().rowwise().sum();
}

void Registrar::descend(const Level& level, const std::vector<Plane>& planes, float step,
                        Mat& poses) {
  constexpr float epsilon = 1e-6F;
  Eigen::ArrayXf here = costs(level, planes, poses);
  for (Index axis = 0; axis < poses.cols(); ++axis) {
    const Pose stride = step * pose_units()[axis] * Pose::Unit(axis);
    const Eigen::ArrayXf behind = costs(level, planes, poses.rowwise() - stride);
    const Eigen::ArrayXf ahead = costs(level, planes, poses.rowwise() + stride);
    const Eigen::ArrayXf curve = behind + ahead - 2 * here;
    const Eigen::ArrayXf move = ((behind - ahead) / (2 * curve.max(epsilon))).max(-1.0F).min(1.0F);
    poses.col(axis).array() += stride[axis] * move;
    here += move * (ahead - behind + move * curve) / 2;
  }
}

Registrar::Found Registrar::find(const std::vector<Plane>& planes) const {
  std::vector<Plane> small;
  std::ranges::transform(planes, std::back_inserter(small), std::cref(reduction_));
  const Index count = std::ssize(small);
  const Mat unmoved = Pose::Zero().replicate(count, 1);
  Mat best = unmoved;
  Eigen::ArrayXf lowest = costs(levels_[0], small, best);
  const auto consider = [&](const Mat& poses) {
    const Eigen::ArrayXf found = costs(levels_[0], small, poses);
    best = (found < lowest).replicate(1, poses.cols()).select(poses, best);
    lowest = lowest.min(found);
  };
  // As shares of a side: eight leaps, and then ever finer steps that reach the poses between them.
  constexpr float leap = 0.07F;
  constexpr float long_step = 0.05F;
  constexpr float short_step = 0.03F;
  constexpr float fine_step = 0.02F;
  for (const float down : {-1.0F, 0.0F, 1.0F}) {
    for (const float right : {-1.0F, 0.0F, 1.0F}) {
      if (down != 0 || right != 0) {
        consider(Pose(down * leap, right * leap, 0, 0).replicate(count, 1));
      }
    }
  }
  descend(levels_[0], small, long_step, best);
  descend(levels_[0], small, short_step, best);
  descend(levels_[1], small, fine_step, best);

  return {best, costs(levels_[1], small, unmoved) - costs(levels_[1], small, best)};
}

} // namespace vicinal
