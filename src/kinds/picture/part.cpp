// Brings a part to where the good ones lie, and calms the places where they are unsteady.
#include "base/parallel.hpp"
#include "kinds/picture/alignment.hpp"
#include "kinds/picture/picture.hpp"
#include "numeric/curves.hpp"

namespace vicinal {
namespace {

/// From a pose to levels, so that a level's slack of 4 % is a move by 1 % of the side.
Row levels_per_pose() { return Row{{4, 4, 1.4F}}; }

/// The factor by which the `mean` best fits the sample, under those weights.
float gain_over(const Row& sample, const Row& mean, const Row& weights) {
  const RowD weighted = mean.cwiseProduct(weights).cast<double>();
  return static_cast<float>(weighted.dot(sample.cast<double>()) /
                            (weighted.dot(mean.cast<double>()) + 1e-60));
}

Row for_each_channel(const Plane& plane, Index channels) {
  return Row::Map(plane.data(), plane.size()).replicate(channels, 1).reshaped().transpose();
}

/// How much each value may change by where just an edge falls between two pixels: a share of the
/// second differences about it.
Row aliasing_of(const Row& picture, const ImageShape& shape) {
  constexpr float share = 0.35F;
  const Blur blur(shape, 0.6F);
  Row all(shape.size());
  for (Index c = 0; c < shape.channels; ++c) {
    const Plane plane = plane_of(picture.data(), shape, c);
    const auto bends = [](const Plane& own) {
      Plane found = Plane::Zero(own.rows(), own.cols());
      if (const Index size = own.cols() - 2; size > 0) {
        found.middleCols(1, size) =
            own.leftCols(size) + own.rightCols(size) - 2 * own.middleCols(1, size);
      }
      return Plane(found.cwiseAbs());
    };
    put_plane(share * blur(bends(plane) + bends(plane.transpose()).transpose()), shape, c,
              all.data());
  }
  return all;
}

/// The pictures' "mean", each pixel's "precision", and its "steadiness": the share of its
/// difference from the mean that is to count. That is below 1 where the good pictures vary far more
/// than at the edges that they share, as a belt or a glint does.
State learn_steadiness(const Mat& pictures, const ImageShape& shape) {
  constexpr float times_usual = 4;
  constexpr float finest = 0.003F; // of the range: what 8 bits can show
  const Row mean = column_means(pictures);
  const Blur blur(shape, 1);
  const Plane light = blur(brightness(mean.data(), shape));
  const Plane edges = (derivatives(light).cwiseAbs2() + slopes_down(light).cwiseAbs2()).cwiseSqrt();
  Plane shares = Plane::Ones(shape.height, shape.width);
  Plane precision = shares;
  Plane deviations = shares;
  for (int round = 0; round < 3; ++round) {
    Mat gaps(shares.size(), pictures.rows());
    for (Index i = 0; i < pictures.rows(); ++i) {
      const float gain = round == 0 ? 1
                                    : gain_over(pictures.row(i), mean,
                                                for_each_channel(precision, shape.channels));
      const Row gap = (pictures.row(i) - gain * mean).cwiseAbs();
      gaps.col(i) = brightness(gap.data(), shape).reshaped<Eigen::RowMajor>();
    }
    // A median, so that a faulty picture among the good ones does not hide its own fault.
    for (Index k = 0; auto own : gaps.rowwise()) {
      std::nth_element(own.begin(), own.begin() + own.size() / 2, own.end());
      deviations.data()[k++] = own[own.size() / 2];
    }
    deviations = blur(deviations).cwiseMax(Neighbourhoods(deviations).median).array() +
                 finest * (mean.maxCoeff() - mean.minCoeff()) + 1e-30F;
    precision = (deviations.minCoeff() / deviations.array()).square();
    const Plane sharpness = edges.cwiseQuotient(deviations);
    const Plane votes = sharpness.cwiseProduct(edges / (edges.maxCoeff() + 1e-30F));
    const float usual = votes.cwiseProduct(deviations).sum() / (votes.sum() + 1e-30F);
    shares = (times_usual * usual / deviations.array()).min(1.0F).pow(4);
  }
  State state;
  state.put("mean", Mat(mean));
  state.put("precision", precision);
  // Where the good pictures vary as much anyway, their own errors allow for it.
  constexpr float covered = 5;
  state.put("slack",
            Mat((aliasing_of(mean, shape) - covered * for_each_channel(deviations, shape.channels))
                    .cwiseMax(0)));
  state.put("steadiness", shares.maxCoeff() == 1 ? shares : Plane::Ones(shape.height, shape.width));
  return state;
}

class PartRegistration : public Registration {
public:
  PartRegistration(const ImageShape& shape, const State& state)
      : shape_(shape), aligner_(shape, state) {
    if (state.has("steadiness")) {
      mean_ = state.get("mean", 1, shape.size());
      steadiness_ =
          for_each_channel(state.get("steadiness", shape.height, shape.width), shape.channels);
      gain_weights_ =
          for_each_channel(state.get("precision", shape.height, shape.width), shape.channels);
      aliasing_ = state.get("slack", 1, shape.size());
    }
  }

  [[nodiscard]] Found operator()(const Mat& samples) const override {
    Found found{samples, Mat(samples.rows(), move_count)};
    for (Index i = 0; i < samples.rows(); ++i) {
      const Pose pose = aligner_(brightness(&samples(i, 0), shape_));
      found.moves.row(i) = pose.head(move_count).cwiseProduct(levels_per_pose());
      auto pixels = found.samples.row(i).head(shape_.size());
      pixels = warped(&samples(i, 0), shape_, pose, Interpolation::spline);
      if (steadiness_.size() > 0) {
        const float gain = gain_over(pixels, mean_, gain_weights_);
        // What lies past the picture's edge is taken to be as usual.
        const Row gap =
            (pixels - gain * mean_)
                .cwiseProduct(for_each_channel(within_frame(shape_, pose), shape_.channels));
        const Row slack = std::abs(gain) * aliasing_;
        pixels =
            gain * mean_ + steadiness_.cwiseProduct(gap - gap.cwiseMin(slack).cwiseMax(-slack));
      }
    }
    return found;
  }

  [[nodiscard]] Row moved_back(const Row& map, const ImageShape& grid,
                               const Row& move) const override {
    Pose pose = Pose::Zero();
    pose.head(move_count) = move.cwiseQuotient(levels_per_pose());
    const Pose back = inverse(pose, grid);
    const Plane seen = within_frame(grid, back);
    return warped(map.data(), grid, back, Interpolation::linear)
        .cwiseProduct(Row::Map(seen.data(), seen.size()));
  }

private:
  ImageShape shape_;
  Aligner aligner_;
  Row mean_;
  Row steadiness_;
  Row gain_weights_;
  Row aliasing_;
};

} // namespace

State learn_part(const ImageShape& shape, const Mat& good, const Plane& inside) {
  constexpr Index enough = 30;
  const Index count = std::min(good.rows(), enough);
  Mat pictures(count, shape.size());
  std::vector<Plane> planes;
  for (Index i = 0; i < count; ++i) {
    pictures.row(i) = good.row(i * good.rows() / count).head(shape.size());
    planes.push_back(brightness(&pictures(i, 0), shape));
  }
  State state = Aligner::learn(planes, inside);
  if (!state.arrays().empty()) {
    const PartRegistration registration(shape, state);
    parallel_for(count, [&](Index i) { pictures.row(i) = registration(pictures.row(i)).samples; });
    state.add(learn_steadiness(pictures, shape));
  }
  return state;
}

std::shared_ptr<const Registration> part_registration(const ImageShape& shape, const State& state) {
  return std::make_shared<PartRegistration>(shape, state);
}

} // namespace vicinal
