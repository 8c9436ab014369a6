#include "kinds/picture/stuck.hpp"

#include <bit>

namespace vicinal {
namespace {

/// Sums over the pairs of neighbours along one axis.
struct Pairs {
  float all = 0;
  float both = 0; // that hold the value
  float one = 0;
  float jump = 0;  // between the two, where one holds it
  float rough = 0; // where neither does
};

VICINAL_VECTORISED Pairs tally_pairs(const float* pixels, Index size, Index lag, float value) {
  float both = 0;
  float one = 0;
  float jump = 0;
  float rough = 0;
#pragma omp simd reduction(+ : both, one, jump, rough)
  for (Index j = lag; j < size; ++j) {
    const float holders =
        (pixels[j] == value ? 1.0F : 0.0F) + (pixels[j - lag] == value ? 1.0F : 0.0F);
    const float gap = std::abs(pixels[j] - pixels[j - lag]);
    both += holders == 2 ? 1.0F : 0.0F;
    one += holders == 1 ? 1.0F : 0.0F;
    jump += holders == 1 ? gap : 0.0F;
    rough += holders == 0 ? gap : 0.0F;
  }
  return {static_cast<float>(size - lag), both, one, jump, rough};
}

/// The share of 5 × 5 squares that hold nothing else.
float solid_share(const Plane& holds) {
  float solid = 0;
  float squares = 0;
  for (Index y = 0; y + 5 <= holds.rows(); y += 3) {
    for (Index x = 0; x + 5 <= holds.cols(); x += 3, ++squares) {
      solid += holds.block<5, 5>(y, x).minCoeff();
    }
  }
  return solid / std::max(squares, 1.0F);
}

/// Whether the value is far commoner than the next ones above and below it.
bool stands_out(const Plane& plane, float value) {
  const auto pixels = plane.array();
  const auto count = [&](float level) { return (pixels == level).count(); };
  return count(value) >
         6 + 3 * std::max(count((pixels > value).select(pixels, INFINITY).minCoeff()),
                          count((pixels < value).select(pixels, -INFINITY).maxCoeff()));
}

/// How much likelier its places are to lie together than by chance, if the value is stuck.
std::optional<float> clumping_if_stuck(const Plane& plane, float value) {
  const Pairs across = tally_pairs(plane.data(), plane.size(), 1, value);
  const Pairs down = tally_pairs(plane.data(), plane.size(), plane.cols(), value);
  const float share = (across.both + across.one / 2) / across.all;
  // A dead line is scattered along one axis only.
  const float together = std::min(across.both / across.all, down.both / down.all);
  const float clumping = (together - share * share) / (share * (1 - share));
  if (!(clumping < 0.18F)) {
    return std::nullopt;
  }
  // A sound value's neighbours are nearer to it than other pixels are.
  const float jump = (across.jump + down.jump) / (across.one + down.one);
  if (!(jump > 0.8F * (plane.array() - value).abs().mean() / (1 - share))) {
    return std::nullopt;
  }
  const float rough = (across.rough + down.rough) /
                      (across.all + down.all - across.both - down.both - across.one - down.one + 1);
  // Noise that is clipped piles up at an end of the range too, but there it says "at least this".
  const bool clipped = jump < 2 * rough && (value == plane.minCoeff() || value == plane.maxCoeff());
  const bool stuck =
      (jump > 3 * rough || (!clipped && stands_out(plane, value))) &&
      solid_share((plane.array() == value).cast<float>()) < 0.15F + 3 * std::pow(share, 25.0F);
  return stuck ? std::optional(clumping) : std::nullopt;
}

std::optional<float> most_scattered(const Plane& plane, float background) {
  constexpr std::size_t most_tried = 6;
  std::optional<float> found;
  float least = 1;
  const std::vector<float> values = frequent_values(plane, 0.01F);
  for (const float value : std::span(values).first(std::min(values.size(), most_tried))) {
    if (const auto clumping = value != background ? clumping_if_stuck(plane, value) : std::nullopt;
        clumping && *clumping < least) {
      least = *clumping;
      found = value;
    }
  }
  return found;
}

/// Bends the filled pixels like a thin plate, which carries slopes on into the gaps.
Plane relaxed(Plane filled, const Plane& working) {
  const Blur blur({filled.rows(), filled.cols()}, 0.7F);
  const auto [low, high] = std::pair(filled.minCoeff(), filled.maxCoeff());
  for (int step = 0; step < 8; ++step) {
    const Plane curvature = filled - blur(filled);
    filled =
        (working.array() > 0)
            .select(filled,
                    (filled - 1.8F * (curvature - blur(curvature))).cwiseMax(low).cwiseMin(high));
  }
  return filled;
}

} // namespace

std::vector<float> frequent_values(const Plane& plane, float share) {
  struct Slot {
    float value = 0;
    int count = 0;
  };
  // In each slot of a small table, a frequent value outlasts the rare ones that share it.
  std::array<Slot, 512> slots{};
  for (const float value : std::span(plane.data(), plane.size())) {
    Slot& slot = slots[(std::bit_cast<std::uint32_t>(value) * 0x9E3779B1U) >> 23U];
    slot.value = slot.count == 0 ? value : slot.value;
    slot.count += slot.value == value ? 1 : -1;
  }
  const auto least = std::max(static_cast<int>(share * static_cast<float>(plane.size())), 6);
  const auto rare =
      std::ranges::partition(slots, [&](const Slot& slot) { return slot.count >= least; });
  std::ranges::sort(slots.begin(), rare.begin(), std::greater(),
                    [](const Slot& slot) { return std::pair(slot.count, slot.value); });
  std::vector<float> values;
  std::ranges::transform(slots.begin(), rare.begin(), std::back_inserter(values), &Slot::value);
  return values;
}

void fill_stuck_pixels(float* sample, const ImageShape& shape, float background) {
  for (Index channel = 0; channel < shape.channels; ++channel) {
    const Plane plane = plane_of(sample, shape, channel);
    Plane working = (!plane.array().isNaN()).cast<float>();
    Plane filled = working.minCoeff() > 0 ? plane : inpainted(plane, working);
    // One value's places break up another's, so they go one at a time.
    for (int round = 0; round < 3; ++round) {
      const auto value = most_scattered(filled, background);
      if (!value) {
        break;
      }
      working = (plane.array() == *value).select(0, working);
      filled = inpainted(plane, working);
    }
    if (working.minCoeff() == 0) {
      filled = relaxed(filled, working);
    }
    put_plane(filled, shape, channel, sample);
  }
}

float find_background(const MatRef& samples) {
  const Mat some =
      samples(Eigen::seq(0, samples.rows() - 1, 1 + samples.size() / 100'000), Eigen::all);
  const std::vector<float> values = frequent_values(some, 0.1F);
  return values.empty() ? NAN : values.front();
}

} // namespace vicinal
