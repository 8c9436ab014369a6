#include "kinds/picture/denoise.hpp"

namespace vicinal {
namespace {

float lone_share(const Plane& roughness, const Plane& spread, float range) {
  return (roughness.array() > range / 20 + 2 * spread.array()).cast<float>().mean();
}

float calm_grain(const Plane& roughness) {
  const auto side = std::min<Index>({4, roughness.rows(), roughness.cols()});
  Mat blocks(roughness.rows() / side, roughness.cols() / side);
  for (Index y = 0; y < blocks.rows(); ++y) {
    const Row line = roughness.middleRows(y * side, side).colwise().mean();
    blocks.row(y) = Mat::Map(line.data(), blocks.cols(), side).rowwise().mean();
  }
  return quantile(blocks, 0.15F);
}

/// The deviation of the noise that takes a grain so far past the most that is usual.
float noise_behind(float grain, float usual) {
  return std::sqrt(std::max(grain * grain - usual * usual / 2, 0.0F)) / 0.6F;
}

float share_above(const MatRef& values, float limit) {
  return (values.array() > limit).cast<float>().mean();
}

/// A step of Chambolle's algorithm, on the dual field (down, across).
VICINAL_VECTORISED void flow(const float* plane, float weight, const float* inside, Index size,
                             Index width, float* __restrict down, float* __restrict across,
                             float* __restrict out) {
  for (Index j = 0; j < size; ++j) {
    out[j] = plane[j] + down[j] - down[j - width] + across[j] - across[j - 1];
  }
  std::copy_n(out + size - width, width, out + size);
  for (Index j = 0; j < size; ++j) {
    const float y = down[j] + 0.24F * (out[j + width] - out[j]);
    const float x = across[j] + 0.24F * (out[j + 1] - out[j]) * inside[j];
    const float scale = weight / std::max(std::sqrt(y * y + x * x), weight);
    down[j] = y * scale;
    across[j] = x * scale;
  }
}

/// min ‖x - plane‖² / 2 + weight · total variation of x, which keeps edges and flattens the rest.
Plane tv_denoised(const Plane& plane, float weight) {
  Plane inside = Plane::Ones(plane.rows(), plane.cols());
  inside.rightCols(1).setZero();
  Plane down = Plane::Zero(plane.rows() + 1, plane.cols());
  Plane across = down;
  Plane out = down;
  for (int step = 0; step < 20; ++step) {
    flow(plane.data(), weight, inside.data(), plane.size(), plane.cols(), &down(1, 0),
         &across(1, 0), out.data());
  }
  return out.topRows(plane.rows());
}

} // namespace

Denoiser::Denoiser(const MatRef& samples, const ImageShape& shape)
    : range_(std::max(samples.maxCoeff() - samples.minCoeff(), 1e-20F)) {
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
  speck_ = std::max(quantile(all, 0.98F), range_ / 20);
  Row specks(samples.rows());
  for (Index i = 0; i < samples.rows(); ++i) {
    specks[i] = share_above(all.row(i), speck_);
  }
  usual_ = {.grain = quantile(grain, 0.98F),
            .calm_grain = quantile(calm, 0.98F),
            .specks = quantile(specks, 0.98F),
            .lone_specks = quantile(lone, 0.98F)};
}

std::optional<Denoiser::Result> Denoiser::operator()(const Plane& plane) const {
  // A picture in other units, such as 0 to 255 for 0 to 1, is not rough for that.
  if (plane.maxCoeff() - plane.minCoeff() > 2.5F * range_) {
    return std::nullopt;
  }
  Neighbourhoods near(plane);
  const Plane roughness = (plane - near.median).cwiseAbs();
  const bool speckled =
      share_above(roughness, speck_) > usual_.specks + 0.04F ||
      lone_share(roughness, near.spread, range_) > 1.2F * usual_.lone_specks + 0.005F;
  const bool grainy = share_above(roughness, 1.2F * usual_.grain + range_ / 200) > 0.5F ||
                      calm_grain(roughness) > 1.2F * usual_.calm_grain + range_ / 500;
  if (!grainy && !speckled) {
    return std::nullopt;
  }

  float deviation = noise_behind(quantile(roughness, 0.5F), usual_.grain);
  Plane smooth = plane;
  float specks = 0;
  if (speckled) {
    for (const float slack : {1.5F, 1.2F, 1.0F}) { // each round's medians have fewer specks in them
      const auto limits = (std::max(range_ / 20, 2 * deviation) + 1.5F * near.spread.array())
                              .min(std::max(speck_, 2 * deviation));
      const Plane sound = ((plane - near.median).array().abs() < slack * limits).cast<float>();
      smooth = inpainted(plane, sound);
      specks = 1 - sound.mean();
      near = Neighbourhoods(smooth);
    }
  }
  deviation = std::max(
      deviation, noise_behind(calm_grain((smooth - near.median).cwiseAbs()), usual_.calm_grain));
  if (deviation > 0) {
    smooth = tv_denoised(smooth, 0.6F * deviation);
  }
  const float noise = std::min(std::max(10 * deviation / range_, 4 * specks), 1.0F);
  const Blur soften({plane.rows(), plane.cols()}, 0.6F);
  return Result{smooth + std::min(2 * noise, 1.0F) * (soften(smooth) - smooth), noise};
}

} // namespace vicinal
