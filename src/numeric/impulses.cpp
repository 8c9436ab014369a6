#include "numeric/impulses.hpp"

#include <numeric>

namespace vicinal {
namespace {

struct Band {
  [[nodiscard]] Plane holds(const Plane& plane) const {
    return (plane.array() >= low && plane.array() <= high).cast<float>();
  }

  float low;
  float high;
  /// The log-likelihood that its count gains over the density on its flanks.
  float crowding;
};

/// Disjoint bands of the histogram that hold `share` of the values and are far denser than their
/// flanks, the most crowded first.
std::vector<Band> crowded_bands(const Plane& plane, float share, std::size_t most) {
  // A bin for each level of an 8-bit picture.
  constexpr int bins = 256;
  constexpr int widest = bins / 8;
  constexpr int flank = 8;      // bins on each side, beyond the band's own width
  constexpr float sparsest = 5; // at least one bin in so many counts as used
  // A band must hold that many times the expected count, and more by what chance may give.
  constexpr float denser = 3;
  constexpr float by_chance = 6;
  constexpr float epsilon = 1e-30F;
  const float least = plane.minCoeff();
  const float step = std::max((plane.maxCoeff() - least) / (bins - 1), epsilon);
  const float start = least - step / 2; // of the first bin
  std::array<float, bins + 1> below{};
  for (const float value : std::span(plane.data(), plane.size())) {
    ++below[1 + std::min(static_cast<int>((value - start) / step), bins - 1)];
  }
  // Whole numbers of a small range leave most bins empty, and those say nothing of the density.
  std::array<float, bins + 1> used{};
  std::transform_inclusive_scan(below.begin(), below.end(), used.begin(), std::plus(),
                                [](float count) { return std::min(count, 1.0F); });
  std::partial_sum(below.begin(), below.end(), below.begin());
  const float enough = std::max(share * static_cast<float>(plane.size()), by_chance);

  std::vector<Band> bands;
  for (int width = 1; width <= widest; width += 1 + width / 3) { // each about a third wider
    for (int first = 0; first + width <= bins; ++first) {
      const float count = below[first + width] - below[first];
      if (count < enough) {
        continue;
      }
      const int from = std::max(first - width - flank, 0);
      const int to = std::min(first + 2 * width + flank, bins);
      const float inside = std::max(used[first + width] - used[first], 1.0F);
      const float flanks = std::max(used[to] - used[from] - inside,
                                    static_cast<float>(to - from - width) / sparsest);
      const float expected = (below[to] - below[from] - count + 1) * inside / flanks;
      if (count > denser * expected + by_chance) {
        bands.push_back({least + step * (static_cast<float>(first) - 0.5F),
                         least + step * (static_cast<float>(first + width) - 0.5F),
                         count * std::log(count / expected) - count + expected});
      }
    }
  }
  std::vector<Band> chosen;
  while (!bands.empty() && chosen.size() < most) {
    const Band best = chosen.emplace_back(*std::ranges::max_element(bands, {}, &Band::crowding));
    std::erase_if(
        bands, [&](const Band& other) { return other.low < best.high && other.high > best.low; });
  }
  return chosen;
}

/// Sums over the pairs of neighbours along one axis.
struct Pairs {
  float all = 0;
  float both = 0; // that lie in the band
  float one = 0;
  float jump = 0;  // between the two, where one does
  float rough = 0; // where neither does
};

VICINAL_VECTORISED Pairs count_pairs(const float* pixels, const float* holds, Index size,
                                     Index lag) {
  float both = 0;
  float one = 0;
  float jump = 0;
  float rough = 0;
#pragma omp simd reduction(+ : both, one, jump, rough)
  for (Index j = lag; j < size; ++j) {
    const float gap = std::abs(pixels[j] - pixels[j - lag]);
    const float differ = std::abs(holds[j] - holds[j - lag]);
    both += holds[j] * holds[j - lag];
    one += differ;
    jump += differ * gap;
    rough += (1 - holds[j]) * (1 - holds[j - lag]) * gap;
  }
  return {static_cast<float>(size - lag), both, one, jump, rough};
}

/// How much likelier its places are to lie together than by chance, if the band is of impulses.
std::optional<float> clumping_if_impulses(const Plane& plane, const Band& band) {
  const Plane holds = band.holds(plane);
  const Pairs across = count_pairs(plane.data(), holds.data(), plane.size(), 1);
  const Pairs down = count_pairs(plane.data(), holds.data(), plane.size(), plane.cols());
  const float value = (band.low + band.high) / 2;
  const float share = (across.both + across.one / 2) / across.all;
  // A dead line is scattered along one axis only.
  const float together = std::min(across.both / across.all, down.both / down.all);
  const float clumping = (together - share * share) / (share * (1 - share));
  constexpr float most_clumping = 0.18F; // scattered places have 0, and a solid patch nearly 1
  if (!(clumping < most_clumping)) {
    return std::nullopt;
  }
  // A sound value's neighbours are nearer to it than other pixels are.
  constexpr float least_jump = 0.8F; // an impulse's are no nearer, which gives about 1
  const float jump = (across.jump + down.jump) / (across.one + down.one);
  if (!(jump > least_jump * (plane.array() - value).abs().mean() / (1 - share))) {
    return std::nullopt;
  }
  const float rough = (across.rough + down.rough) /
                      (across.all + down.all - across.both - down.both - across.one - down.one + 1);
  // Noise that is clipped piles up at an end of the range too, but there it says "at least this".
  const bool clipped =
      jump < 2 * rough && (band.low <= plane.minCoeff() || band.high >= plane.maxCoeff());
  return clipped ? std::nullopt : std::optional(clumping);
}

std::optional<Band> most_scattered(const Plane& plane, float background) {
  constexpr float least_share = 0.01F;
  constexpr std::size_t most_tried = 4; // each costs a few passes over the plane
  std::optional<Band> found;
  float least = 1;
  for (const Band& band : crowded_bands(plane, least_share, most_tried)) {
    const bool is_background = background >= band.low && background <= band.high;
    if (const auto clumping = is_background ? std::nullopt : clumping_if_impulses(plane, band);
        clumping && *clumping < least) {
      least = *clumping;
      found = band;
    }
  }
  return found;
}

/// Bends the filled pixels like a thin plate, which carries slopes on into the gaps.
Plane relaxed(Plane filled, const Plane& working) {
  constexpr float sigma = 0.7F; // in pixels
  constexpr float rate = 1.8F;  // under 2, past which the steps may diverge
  constexpr int steps = 8;      // more carry the slopes into wider gaps
  const Blur blur({filled.rows(), filled.cols()}, sigma);
  const auto [low, high] = std::pair(filled.minCoeff(), filled.maxCoeff());
  for (int step = 0; step < steps; ++step) {
    const Plane curvature = filled - blur(filled);
    filled =
        (working.array() > 0)
            .select(filled,
                    (filled - rate * (curvature - blur(curvature))).cwiseMax(low).cwiseMin(high));
  }
  return filled;
}

} // namespace

void fill_impulses(float* sample, const ImageShape& shape, float background) {
  for (Index channel = 0; channel < shape.channels; ++channel) {
    const Plane plane = plane_of(sample, shape, channel);
    Plane working = (!plane.array().isNaN()).cast<float>();
    Plane filled = working.minCoeff() > 0 ? plane : inpainted(plane, working);
    // One band's places break up another's, so they go one at a time.
    constexpr int most_bands = 3; // salt and pepper are two
    for (int round = 0; round < most_bands; ++round) {
      const auto band = most_scattered(filled, background);
      if (!band) {
        break;
      }
      working = (band->holds(plane).array() > 0).select(0, working);
      filled = inpainted(plane, working);
    }
    if (working.minCoeff() == 0) {
      filled = relaxed(filled, working);
    }
    put_plane(filled, shape, channel, sample);
  }
}

float find_background(const MatRef& samples) {
  constexpr Index enough_values = 100'000;
  constexpr float least_share = 0.1F; // of all pixels
  const Mat some =
      samples(Eigen::seq(0, samples.rows() - 1, 1 + samples.size() / enough_values), Eigen::all);
  const std::vector<Band> bands = crowded_bands(some, least_share, 1);
  return bands.empty() ? NAN : (bands[0].low + bands[0].high) / 2;
}

} // namespace vicinal
