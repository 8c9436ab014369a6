#include "kinds/picture/alignment.hpp"

#include "base/parallel.hpp"
#include "kinds/kind.hpp"
#include "numeric/blas.hpp"
#include "numeric/curves.hpp"

#include <numbers>

namespace vicinal {
namespace {

constexpr float least_energy = 1e-20F;

Row flattened(const Plane& plane) { return Row::Map(plane.data(), plane.size()); }

/// Each row at a mean of 0 and a variance of 1, under those weights of the places.
Mat at_unit_variance(Mat rows, const Row& weights) {
  const Row shares = weights / weights.sum();
  for (auto row : rows.rowwise()) {
    row.array() -= row.dot(shares);
    row /= row.cwiseAbs().maxCoeff() + least_energy;
    row /= std::sqrt(row.cwiseAbs2().dot(shares)) + least_energy;
  }
  return rows;
}

Row variances_of(const Mat& rows) {
  return (rows.rowwise() - column_means(rows)).colwise().squaredNorm() / (rows.rows() - 1);
}

/// The centre of mass of what stands out from the plane's median, as a shift.
Pose centre_of(const Plane& plane) {
  const Plane mass = at_unit_variance(flattened(plane), Row::Ones(plane.size()))
                         .reshaped<Eigen::RowMajor>(plane.rows(), plane.cols());
  const Plane squares = (mass.array() - quantile(mass, 0.5F)).square() + least_energy;
  const auto mean_place = [](const Row& sums) {
    const auto size = static_cast<float>(sums.size());
    return sums.dot(Row::LinSpaced(sums.size(), 0, size - 1)) / sums.sum() / size;
  };
  return {mean_place(squares.rowwise().sum().transpose()), mean_place(squares.colwise().sum()), 0,
          0};
}

/// The share of the planes' slopes that they have in common, where unsteady places count for less.
float common_share(const Mat& rows, const ImageShape& shape, const Row& inside) {
  constexpr float floor = 0.02F; // of the mean variance
  Mat slopes(rows.rows(), 2 * shape.size());
  for (Index i = 0; i < rows.rows(); ++i) {
    const Plane plane = Plane::Map(&rows(i, 0), shape.height, shape.width);
    slopes.row(i) << flattened(derivatives(plane)), flattened(slopes_down(plane));
  }
  const Row variances = variances_of(slopes);
  const Row weights = inside.replicate(1, 2).array() /
                      (variances.array() + floor * variances.mean() + least_energy);
  return 1 -
         variances.dot(weights) / (column_means(slopes.cwiseAbs2()).dot(weights) + least_energy);
}

} // namespace

/// A model of the good pictures, under one idea of how they move.
struct Aligner::Trial {
  Trial(const std::vector<Pyramid>& all, Aligner aligner, const Row& inside, bool moves)
      : aligner(std::move(aligner)), inside(inside), weights(inside) {
    const ImageShape shape = this->aligner.levels_[0].shape;
    Mat poses = Mat::Zero(std::ssize(all), Pose::SizeAtCompileTime);
    stack.resize(poses.rows(), shape.size());
    const auto gather = [&] {
      for (Index i = 0; i < poses.rows(); ++i) {
        stack.row(i) = flattened(warped(all[i][0], poses.row(i), Interpolation::linear));
      }
    };
    gather();
    // The mean of parts that move is a blur, so the first model is the most usual picture.
    const Mat distances =
        squared_distances_within(at_unit_variance(stack, inside) * inside.asDiagonal());
    model = at_unit_variance(stack.row(argmax(-distances.colwise().sum(), 0)), inside);
    for (int round = 0; round < (moves ? 3 : 2); ++round) {
      if (moves) {
        adopt();
        parallel_for(poses.rows(), [&](Index i) { poses.row(i) = this->aligner.pose_of(all[i]); });
        for (Index k = 0; k < 3 && round == 0; ++k) { // the model lies where most parts do
          poses.col(k).array() -= quantile(poses.col(k), 0.5F);
        }
        gather();
      }
      // Until it is known which places are steady, a changing belt would set each picture's scale.
      const Mat scaled = round > 0 ? at_unit_variance(stack, weights)
                                   : Mat(stack / (stack.cwiseAbs().maxCoeff() + least_energy));
      const Row pooled = flattened(Blur(shape, 1)(
          Plane::Map(variances_of(scaled).eval().data(), shape.height, shape.width)));
      constexpr float floor = 0.015F; // of the mean variance
      weights = inside.array() / (pooled.array() + floor * pooled.mean() + 1e-12F);
      weights /= weights.maxCoeff();
      model = at_unit_variance(column_means(scaled), weights);
    }
    adopt();
    variances = variances_of(stack / (stack.cwiseAbs().maxCoeff() + least_energy));
  }

  [[nodiscard]] Plane plane(const Row& values) const {
    return Plane::Map(values.data(), aligner.levels_[0].shape.height,
                      aligner.levels_[0].shape.width);
  }
  void adopt() { aligner.set_model(plane(model), plane(weights)); }

  Aligner aligner;
  Row inside;
  Row weights;
  Row model;
  Mat stack;
  /// What is left between the pictures at each place.
  Row variances;
};

State Aligner::learn(const std::vector<Plane>& planes, const Plane& inside) {
  constexpr float clear_gain = 0.1F; // in the mean logarithm of the variance
  constexpr float least_common = 0.25F;
  Aligner aligner({inside.rows(), inside.cols()});
  std::vector<Pyramid> all(planes.size());
  parallel_for(std::ssize(all), [&](Index i) { all[i] = aligner.pyramid(planes[i]); });
  const Row within = flattened(aligner.pyramid(inside)[0]).cwiseMax(0).cwiseAbs2();
  // Parts that lie still gain nothing yet, but the next one may lie a pixel further.
  Trial best(all, aligner, within, false);
  const auto error_of = [&,
                         floor = 0.01F * best.variances.mean() + least_energy](const Trial& own) {
    return (own.variances.array() + floor).log().matrix().dot(within) / within.sum();
  };
  bool any_turn = false;
  for (const bool wide : {false, true}) {
    aligner.set_starts(wide);
    if (Trial other(all, aligner, within, true); error_of(other) < error_of(best) - clear_gain) {
      best = std::move(other);
      any_turn = wide;
    }
  }
  State state;
  if (common_share(at_unit_variance(best.stack, best.weights), aligner.levels_[0].shape, within) >
      least_common) {
    state.put("model", best.plane(best.model));
    state.put("weights", best.plane(best.weights));
    state.put("any_turn", Mat{{any_turn ? 1.0F : 0.0F}});
  }
  return state;
}

Aligner::Aligner(const ImageShape& shape) {
  constexpr Index coarsest = Index{20} * 20;
  constexpr float blur = 0.7F; // in a level's own pixels
  ImageShape from{shape.height, shape.width};
  for (Index pixels = std::min(from.size(), inspected_pixels);
       levels_.empty() || pixels >= coarsest; pixels /= 4) {
    const ImageShape to = Reduction(from, pixels).shape;
    const float ratio = std::sqrt(static_cast<float>(from.size()) / static_cast<float>(to.size()));
    levels_.push_back({to, Blur(from, to, blur * ratio)});
    from = to;
  }
}

Aligner::Aligner(const ImageShape& shape, const State& state) : Aligner(shape) {
  const ImageShape finest = levels_[0].shape;
  set_starts(state.get("any_turn", 1, 1)(0, 0) > 0);
  set_model(state.get("model", finest.height, finest.width),
            state.get("weights", finest.height, finest.width).cwiseMax(0));
}

void Aligner::set_starts(bool any_turn) {
  constexpr int steps = 4;
  constexpr float step = 0.05F; // of a side
  constexpr int turns = 24;
  std::vector<Pose> all;
  for (int turn = any_turn ? 1 - turns / 2 : -1; turn <= (any_turn ? turns / 2 : 1); ++turn) {
    for (int down = -steps; down <= steps; ++down) {
      for (int across = -steps; across <= steps; ++across) {
        all.emplace_back(step * static_cast<float>(down), step * static_cast<float>(across),
                         2 * std::numbers::pi_v<float> * static_cast<float>(turn) / turns, 0);
      }
    }
  }
  starts_ = Mat::Map(all[0].data(), std::ssize(all), Pose::SizeAtCompileTime);
}

void Aligner::set_model(const Plane& model, const Plane& weights) {
  const Pyramid models = pyramid(model, 1);
  // Variances add up as a picture shrinks, and weights do not.
  constexpr float least_weight = 1e-3F;
  const Pyramid variances = pyramid(weights.cwiseMax(least_weight).cwiseInverse(), 1);
  for (std::size_t k = 0; Level & level : levels_) {
    const auto [height, width, channels] = level.shape;
    const Plane down = slopes_down(models[k]);
    const Plane across = derivatives(models[k]);
    const auto offsets = [](Index side) -> Row {
      return Row::LinSpaced(side, -0.5F, 0.5F) * static_cast<float>(side - 1);
    };
    const Plane turn = offsets(height).asDiagonal() * across - down * offsets(width).asDiagonal();
    level.basis.resize(5, level.shape.size());
    level.basis << flattened(models[k]), Row::Ones(level.shape.size()), flattened(down),
        flattened(across), flattened(turn);
    level.weights = flattened(variances[k++]).cwiseInverse();
  }
  moved_models_.resize(starts_.rows(), models.back().size());
  for (Index i = 0; i < starts_.rows(); ++i) {
    auto own = moved_models_.row(i);
    own = flattened(warped(models.back(), inverse(starts_.row(i), levels_.back().shape),
                           Interpolation::linear));
    own.array() -= own.mean();
    own.stableNormalize();
  }
}

Aligner::Pyramid Aligner::pyramid(const Plane& plane, std::size_t first) const {
  Pyramid all(first, plane);
  for (std::size_t k = first; k < levels_.size(); ++k) {
    all.push_back(levels_[k].shrink(all.empty() ? plane : all.back()));
  }
  return all;
}

Pose Aligner::pose_of(const Pyramid& planes) const {
  constexpr int coarse_steps = 6;
  constexpr int fine_steps = 4;
  constexpr float clear_gain = 0.8F; // a round part or a straight edge fits at many poses
  const bool any_turn = starts_.col(2).maxCoeff() > 1;
  std::vector<std::pair<float, Pose>> found;
  // The grid reaches only so far, so a part that lies further off is first moved by its centre.
  const ImageShape coarsest = levels_.back().shape;
  const Plane model = Plane::Map(levels_.back().basis.data(), coarsest.height, coarsest.width);
  const Pose offset = centre_of(planes.back()) - centre_of(model);
  Mat both(2, model.size());
  both << flattened(planes.back()), flattened(warped(planes.back(), offset, Interpolation::linear));
  Mat likeness = times_t(at_unit_variance(both, Row::Ones(model.size())), moved_models_);
  for (Index k = 0, moved = 0, start = 0; k < (any_turn ? 6 : 3); ++k) { // the best of each turn
    likeness.maxCoeff(&moved, &start);
    Pose pose = starts_.row(start) + static_cast<float>(moved) * offset;
    likeness =
        (starts_.col(2).transpose().array() == pose[2]).replicate(2, 1).select(-INFINITY, likeness);
    const float left = refine(levels_.back(), planes.back(), coarse_steps, pose);
    found.emplace_back(left / (any_turn || std::abs(pose[2]) < 0.1F ? 1 : clear_gain), pose);
  }
  for (std::size_t k = levels_.size() - 1; k-- > 0;) {
    std::ranges::sort(found, {}, [](const auto& one) { return one.first; });
    found.resize(any_turn ? 2 + k : 1);
    for (auto& [left, pose] : found) {
      left = refine(levels_[k], planes[k], fine_steps, pose);
    }
  }
  Pose near = Pose::Zero();
  const float left = refine(levels_[0], planes[0], fine_steps, near);
  const auto& [least, best] =
      *std::ranges::min_element(found, {}, [](const auto& one) { return one.first; });
  Pose pose = least < clear_gain * left ? best : near;
  refine(levels_[0], planes[0], coarse_steps, pose);
  return pose;
}

float Aligner::refine(const Level& level, const Plane& plane, int steps, Pose& pose) {
  constexpr float settled = 0.02F; // in pixels
  constexpr float outlying = 4;    // times the mean residual: a fault must not pull the part along
  constexpr float stiffness = 0.003F; // holds the pose along what the model does not show
  constexpr float least_outlying =
      0.3F; // in deviations of the plane: a sharp edge never fits exactly
  const auto height = static_cast<float>(level.shape.height);
  const auto width = static_cast<float>(level.shape.width);
  const float radius = std::sqrt(height * width) / 3;
  const Row shares = level.weights / (level.weights.sum() + least_energy);
  const Row model = at_unit_variance(level.basis.row(0), level.weights);
  float left = 1;
  for (int step = 0; step < steps; ++step) {
    const Row own =
        at_unit_variance(flattened(warped(plane, pose, Interpolation::linear)), level.weights);
    const Row residuals = own - own.cwiseProduct(model).dot(shares) * model;
    left = own.cwiseProduct(model).dot(shares) > 0 ? residuals.cwiseAbs2().dot(shares) : 1;
    const float scale = outlying * residuals.cwiseAbs().dot(shares) + least_outlying;
    const Row weights = shares.array() / (1 + (residuals.array() / scale).square());
    const Mat weighted = level.basis * weights.asDiagonal();
    MatD normal = times_t(weighted, level.basis).cast<double>();
    const double floor = stiffness * (normal(2, 2) + normal(3, 3)) + 1e-9;
    normal.diagonal() += RowD{{1e-9, 1e-9, floor, floor, floor * radius * radius}};
    const RowD code = Cholesky<double>(normal, 1e-6 * normal(0, 0))
                          .solve(times_t(Mat(own), weighted).cast<double>());
    if (!(code[0] > 1e-3)) {
      break;
    }
    const Row limits{{1, 1, 1 / radius}};
    const Row move = (code.tail(3) / code[0]).cast<float>().cwiseMin(limits).cwiseMax(-limits);
    pose[0] -= (std::cos(pose[2]) * move[0] - std::sin(pose[2]) * move[1]) / height;
    pose[1] -= (std::sin(pose[2]) * move[0] + std::cos(pose[2]) * move[1]) / width;
    pose[2] -= move[2];
    if (move.cwiseQuotient(limits).cwiseAbs().maxCoeff() < settled) {
      break;
    }
  }
  constexpr float negligible = 0.01F;
  return left + negligible;
}

} // namespace vicinal
