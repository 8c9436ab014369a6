#include "kinds/picture/denoise.hpp"

namespace vicinal {
namespace {

constexpr float least_picture_range = 1e-20F; // it is a divisor

/// Less roughness than this, in pictures of that range, is never a speck.
float faintest_speck(float range) { return range / 20; }

float lone_share(const Plane& roughness, const Plane& spread, float range) {
  return (roughness.array() > faintest_speck(range) + 2 * spread.array()).cast<float>().mean();
}

float calm_grain(const Plane& roughness) {
  constexpr Index block_side = 4;
  constexpr float calmest = 0.15F; // of the blocks: fewer escape more texture, but are noisier
  const auto side = std::min<Index>({block_side, roughness.rows(), roughness.cols()});
  Mat blocks(roughness.rows() / side, roughness.cols() / side);
  for (Index y = 0; y < blocks.rows(); ++y) {
    const Row line = roughness.middleRows(y * side, side).colwise().mean();
    blocks.row(y) = Mat::Map(line.data(), blocks.cols(), side).rowwise().mean();
  }
  return quantile(blocks, calmest);
}

/// The deviation of the noise that takes a grain so far past the most that is usual.
float noise_behind(float grain, float usual) {
  constexpr float grain_per_deviation = 0.6F; // roughly, for normal noise
  return std::sqrt(std::max(grain * grain - usual * usual / 2, 0.0F)) / grain_per_deviation;
}

float share_above(const MatRef& values, float limit) {
  return (values.array() > limit).cast<float>().mean();
}

/// A step of Chambolle's algorithm, on the dual field (down, across).
VICINAL_VECTORISED void flow(const float* plane, float weight, const float* inside, Index size,
                             Index width, float* __restrict down, float* __restrict across,
                             float* __restrict out) {
  constexpr float rate = 0.24F; // just under 1/4, past which the steps diverge
  for (Index j = 0; j < size; ++j) {
    out[j] = plane[j] + down[j] - down[j - width] + across[j] - across[j - 1];
  }
  std::copy_n(out + size - width, width, out + size);
  for (Index j = 0; j < size; ++j) {
    const float y = down[j] + rate * (out[j + width] - out[j]);
    const float x = across[j] + rate * (out[j + 1] - out[j]) * inside[j];
    const float scale = weight / std::max(std::sqrt(y * y + x * x), weight);
    down[j] = y * scale;
    across[j] = x * scale;
  }
}

/// min ‖x - plane‖² / 2 + weight · total variation of x, which keeps edges and flattens the rest.
Plane tv_denoised(const Plane& plane, float weight) {
  constexpr int steps = 20; // a budget, with no test of convergence
  Plane inside = Plane::Ones(plane.rows(), plane.cols());
  inside.rightCols(1).setZero();
  Plane down = Plane::Zero(plane.rows() + 1, plane.cols());
  Plane across = down;
  Plane out = down;
  for (int step = 0; step < steps; ++step) {
    flow(plane.data(), weight, inside.data(), plane.size(), plane.cols(), &down(1, 0),
         &across(1, 0), out.data());
  }
  return out.topRows(plane.rows());
}

} // namespace

Denoiser::Denoiser(const MatRef& samples, const ImageShape& shape)
    : range_(std::max(samples.maxCoeff() - samples.minCoeff(), least_picture_range)) {
  constexpr float nearly_all = 0.98F; // not all, since a few training pictures may be damaged
  Mat all(samples.rows(), shape.height * shape.width);
  Row grain(samples.rows());
  Row calm(samples.rows());
  Row lone(samples.rows());
  for (Index i = 0; i < samples.rows(); ++i) {
    const Plane plane = plane_of(samples.row(i).data(), shape, i % shape.channels);
    const Neighbourhoods near(plane);
    const Plane roughness = (plane - near.median).cwiseAbs();
    all.row(i) = roughness.reshaped<Eigen::RowMajor>();
    grain[i] = quantile(roughness, 0.5F);
    calm[i] = calm_grain(roughness);
    lone[i] = lone_share(roughness, near.spread, range_);
  }
  speck_ = std::max(quantile(all, nearly_all), faintest_speck(range_));
  Row specks(samples.rows());
  for (Index i = 0; i < samples.rows(); ++i) {
    specks[i] = share_above(all.row(i), speck_);
  }
  usual_ = {.grain = quantile(grain, nearly_all),
            .calm_grain = quantile(calm, nearly_all),
            .specks = quantile(specks, nearly_all),
            .lone_specks = quantile(lone, nearly_all)};
}

std::optional<Denoiser::Result> Denoiser::operator()(const Plane& plane) const {
  // A picture in other units, such as 0 to 255 for 0 to 1, is not rough for that.
  constexpr float widest_range = 2.5F;
  if (plane.maxCoeff() - plane.minCoeff() > widest_range * range_) {
    return std::nullopt;
  }
  Neighbourhoods near(plane);
  const Plane roughness = (plane - near.median).cwiseAbs();
  // How far a picture must pass the usual. These are empirical: with less, fainter noise is caught,
  // and more clean pictures are blurred.
  constexpr float headroom = 1.2F;
  // As shares of the pixels.
  constexpr float more_specks = 0.04F;
  constexpr float more_lone_specks = 0.005F;
  // One such level of the range is allowed.
  constexpr float grain_levels = 200;
  constexpr float calm_levels = 500;
  const bool speckled =
      share_above(roughness, speck_) > usual_.specks + more_specks ||
      lone_share(roughness, near.spread, range_) > headroom * usual_.lone_specks + more_lone_specks;
  const bool grainy =
      share_above(roughness, headroom * usual_.grain + range_ / grain_levels) > 0.5F ||
      calm_grain(roughness) > headroom * usual_.calm_grain + range_ / calm_levels;
  if (!grainy && !speckled) {
    return std::nullopt;
  }

  float deviation = noise_behind(quantile(roughness, 0.5F), usual_.grain);
  Plane smooth = plane;
  float specks = 0;
  if (speckled) {
    constexpr float texture_allowance = 1.5F;      // where the neighbours differ, so may a pixel
    for (const float slack : {1.5F, 1.2F, 1.0F}) { // each round's medians have fewer specks in them
      const auto limits = (std::max(faintest_speck(range_), 2 * deviation) +
                           texture_allowance * near.spread.array())
                              .min(std::max(speck_, 2 * deviation));
      const Plane sound = ((plane - near.median).array().abs() < slack * limits).cast<float>();
      smooth = inpainted(plane, sound);
      specks = 1 - sound.mean();
      near = Neighbourhoods(smooth);
    }
  }
  deviation = std::max(
      deviation, noise_behind(calm_grain((smooth - near.median).cwiseAbs()), usual_.calm_grain));
  // More of either takes off more noise, and more detail.
  // In deviations, and in pixels.
  constexpr float flattening = 0.6F;
  constexpr float softening = 0.6F;
  // The scale of `Result::noise`.
  constexpr float per_deviation = 10;
  constexpr float per_speck = 4;
  if (deviation > 0) {
    smooth = tv_denoised(smooth, flattening * deviation);
  }
  const float noise =
      std::min(std::max(per_deviation * deviation / range_, per_speck * specks), 1.0F);
  const Blur soften({plane.rows(), plane.cols()}, softening);
  return Result{smooth + std::min(2 * noise, 1.0F) * (soften(smooth) - smooth), noise};
}

} // namespace vicinal
