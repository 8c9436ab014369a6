// The damage of `--corrupt`. It shares no code with what corrects it, which that would flatter.
#include "tools/evaluation/faults.hpp"

#include "base/fail.hpp"

#include <numbers>

namespace vicinal {
namespace {

using Sample = Eigen::Ref<Row>;

Index rounded(double size) { return static_cast<Index>(std::lround(size)); }

Indices random_block(const ImageShape& shape, double share, Random& random) {
  const double area = share * static_cast<double>(shape.height * shape.width);
  const Index narrow_side =
      std::clamp<Index>(rounded(std::sqrt(area)), 0, std::min(shape.height, shape.width));
  const Index long_side = narrow_side < rounded(std::sqrt(area))
                              ? rounded(area / static_cast<double>(narrow_side))
                              : narrow_side;
  const Index height = shape.height <= shape.width ? narrow_side : long_side;
  const Index width = shape.height <= shape.width ? long_side : narrow_side;
  const Index top = random.below(shape.height - height + 1);
  const Index left = random.below(shape.width - width + 1);
  Indices places;
  for (Index y = top; y < top + height; ++y) {
    for (Index offset = 0; offset < width * shape.channels; ++offset) {
      places.push_back((y * shape.width + left) * shape.channels + offset);
    }
  }
  return places;
}

Indices random_places(const Canvas& canvas, float share, Random& random) {
  return random.choose(all_indices(canvas.shape.size()),
                       rounded(double{share} * static_cast<double>(canvas.shape.size())));
}

void randomise(Sample& sample, const Indices& places, const Canvas& canvas, Random& random) {
  for (const Index j : places) {
    sample[j] = std::lerp(canvas.range.low, canvas.range.high, random.uniform());
  }
}

float between(float low, float high, Random& random) {
  return std::lerp(low, high, random.uniform());
}

float normal(Random& random) { // Box and Muller's transform
  const float radius = std::sqrt(-2 * std::log(1 - random.uniform()));
  return radius * std::cos(2 * std::numbers::pi_v<float> * random.uniform());
}

/// For each value, its line and its column, from the middle of the canvas.
std::pair<Row, Row> coordinates(const ImageShape& shape) {
  const auto axis = [](Index size, Index repeats, Index tiles) {
    const float half = static_cast<float>(size - 1) / 2;
    return Row(Row::LinSpaced(size, -half, half).replicate(repeats, tiles).reshaped());
  };
  return {axis(shape.height, shape.width * shape.channels, 1),
          axis(shape.width, shape.channels, shape.height)};
}

/// Random waves of about that length, as a share of the longer side. Their sum has deviation 1.
Row waves(const ImageShape& shape, float length, Random& random) {
  constexpr int count = 18;
  const auto [y, x] = coordinates(shape);
  const float rate = 4 / (length * static_cast<float>(std::max(shape.height, shape.width)));
  Row sum = Row::Zero(shape.size());
  for (int k = 0; k < count; ++k) {
    const float down = rate * normal(random);
    const float across = rate * normal(random);
    sum.array() +=
        ((down * y + across * x).array() + between(0, 2 * std::numbers::pi_v<float>, random)).sin();
  }
  return sum / std::sqrt(count / 2.0F);
}

/// Each value from that far down and right of its place, by linear interpolation.
Row displaced(const Row& sample, const ImageShape& shape, const Row& down, const Row& right) {
  const auto at = [&](float y, float x, Index channel) {
    const Index line = std::clamp<Index>(static_cast<Index>(y), 0, shape.height - 1);
    return sample[(line * shape.width +
                   std::clamp<Index>(static_cast<Index>(x), 0, shape.width - 1)) *
                      shape.channels +
                  channel];
  };
  Row moved(sample.size());
  for (Index j = 0; j < moved.size(); ++j) {
    const auto [line, column] = std::div(j / shape.channels, shape.width);
    const float y = static_cast<float>(line) + down[j];
    const float x = static_cast<float>(column) + right[j];
    const auto along = [&](float row) {
      return std::lerp(at(row, std::floor(x), j % shape.channels),
                       at(row, std::floor(x) + 1, j % shape.channels), x - std::floor(x));
    };
    moved[j] = std::lerp(along(std::floor(y)), along(std::floor(y) + 1), y - std::floor(y));
  }
  return moved;
}

float range_of(const Sample& sample) {
  return sample.maxCoeff<Eigen::PropagateNumbers>() - sample.minCoeff<Eigen::PropagateNumbers>();
}

/// A picture's range is that of its format, and a signal's its own.
ValueRange range_on(const Sample& sample, const Canvas& canvas) {
  const float low = sample.minCoeff<Eigen::PropagateNumbers>();
  return canvas.shape.height > 1 ? canvas.range : ValueRange{low, low + range_of(sample)};
}

/// Where the field is highest, that share of the values take on some tone, plain or mottled.
void paint(Sample& sample, const Row& field, float share, const Canvas& canvas, Random& random) {
  const auto [low, high] = range_on(sample, canvas);
  const float tone = between(-0.2F, 1.2F, random);
  const float mottling = std::pow(random.uniform(), 3.0F) / 3;
  const Row tones =
      tone + mottling * waves(canvas.shape, between(0.1F, 0.5F, random), random).array();
  const Row values = low + (high - low) * (tones.array().max(0.01F).min(0.99F) +
                                           0.01F * random.matrix(1, tones.size()).array());
  sample = (field.array() > quantile(field, 1 - share)).select(values, sample);
}

// NOLINTBEGIN(performance-unnecessary-value-param): a writable Ref is passed by value
void add_salt(Sample sample, float share, const Canvas& canvas, Random& random) {
  sample(random_places(canvas, share, random)).setConstant(canvas.range.high);
}
void add_random(Sample sample, float share, const Canvas& canvas, Random& random) {
  randomise(sample, random_places(canvas, share, random), canvas, random);
}
void add_block(Sample sample, float share, const Canvas& canvas, Random& random) {
  randomise(sample, random_block(canvas.shape, share, random), canvas, random);
}
void add_black(Sample sample, float share, const Canvas& canvas, Random& random) {
  sample(random_block(canvas.shape, share, random)).setConstant(canvas.range.low);
}

/// Clouds, which like a photograph have detail of every size.
void add_cover(Sample sample, float share, const Canvas& canvas, Random& random) {
  const ImageShape& shape = canvas.shape;
  const Row coarse = waves(shape, 0.8F, random);
  const Row clouds = 0.5F + (0.2F * coarse + 0.08F * waves(shape, 0.2F, random)).array();
  for (const Index j : random_block(shape, share, random)) {
    sample[j] = std::lerp(canvas.range.low, canvas.range.high, std::clamp(clouds[j], 0.0F, 1.0F));
  }
}

void add_noise(Sample sample, float deviation, const Canvas& canvas, Random& random) {
  const auto [low, high] = canvas.range;
  for (float& value : sample) {
    value = std::clamp(value + deviation * (high - low) * normal(random), low, high);
  }
}

void add_move(Sample sample, float share, const Canvas& canvas, Random& random) {
  if (canvas.shape.height == 1) {
    fail("only pictures can move, and these samples are none; for signals there is shift");
  }
  const ImageShape& shape = canvas.shape;
  const Row pose = share * random.matrix(1, 4);
  const float cosine = std::exp(pose[3]) * std::cos(1.75F * pose[2]) - 1;
  const float sine = std::exp(pose[3]) * std::sin(1.75F * pose[2]);
  const auto [y, x] = coordinates(shape);
  sample = displaced(sample, shape,
                     (cosine * y - sine * x).array() + pose[0] * static_cast<float>(shape.height),
                     (sine * y + cosine * x).array() + pose[1] * static_cast<float>(shape.width));
}

/// An amount from 1 up counts points, and a lesser one is a share of them.
Index points_in(float amount, const Sample& sample) {
  return static_cast<Index>(
      std::ceil(amount < 1 ? amount * static_cast<float>(sample.size()) - 1e-3F : amount));
}

void add_spikes(Sample sample, float amount, const Canvas& /*canvas*/, Random& random) {
  const float range = range_of(sample);
  for (const Index j : random.choose(all_indices(sample.size()), points_in(amount, sample))) {
    sample[j] += range * (1 + 4 * random.uniform());
  }
}

void add_drift(Sample sample, float share, const Canvas& /*canvas*/, Random& random) {
  const Row baseline = waves({1, sample.size()}, 1.2F, random);
  sample += baseline * (share * range_of(sample) / std::max(baseline.cwiseAbs().maxCoeff(), 1e-9F));
}

void add_shift(Sample sample, float amount, const Canvas& /*canvas*/, Random& random) {
  if (const Index most = points_in(amount, sample); most > 0) {
    const auto by = static_cast<float>(1 + random.below(most));
    const Row steps = Row::Constant(sample.size(), random.below(2) == 0 ? by : -by);
    sample = displaced(sample, {1, sample.size()}, 0 * steps, steps);
  }
}

// The rest have no fixed shape: each sample draws its own.
void add_stains(Sample sample, float share, const Canvas& canvas, Random& random) {
  const Row field = waves(canvas.shape, between(0.4F, 1.5F, random), random);
  paint(sample, field, share, canvas, random);
}

void add_scratches(Sample sample, float share, const Canvas& canvas, Random& random) {
  const Row field = -waves(canvas.shape, between(0.3F, 1, random), random).cwiseAbs();
  paint(sample, field, share, canvas, random);
}

void add_dust(Sample sample, float share, const Canvas& canvas, Random& random) {
  const Row field = waves(canvas.shape, between(0.03F, 0.12F, random), random);
  paint(sample, field, share, canvas, random);
}

/// Uneven light, or an instrument's uneven sensitivity: it multiplies and adds.
void add_shade(Sample sample, float share, const Canvas& canvas, Random& random) {
  const auto [low, high] = range_on(sample, canvas);
  const Row gain = (share * waves(canvas.shape, 1.5F, random)).array().exp();
  const float haze = share * std::pow(random.uniform(), 2.0F) * (high - low);
  const Row lit = low + ((sample.array() - low) + haze) * gain.array();
  sample = canvas.shape.height > 1 ? lit.cwiseMin(high) : lit;
}

/// The mean of some copies that lie about that share of the width apart.
void add_smear(Sample sample, float share, const Canvas& canvas, Random& random) {
  constexpr int copies = 8;
  const Row step = Row::Constant(sample.size(), share * static_cast<float>(canvas.shape.width));
  Row sum = Row::Zero(sample.size());
  for (int k = 0; k < copies; k += 2) {
    const Row down = normal(random) * step;
    const Row right = normal(random) * step;
    sum += displaced(sample, canvas.shape, down, right) +
           displaced(sample, canvas.shape, -down, -right);
  }
  sample = sum / copies;
}

void add_bend(Sample sample, float share, const Canvas& canvas, Random& random) {
  const ImageShape& shape = canvas.shape;
  const Row down = share * static_cast<float>(shape.height) * waves(shape, 2, random);
  const Row right = share * static_cast<float>(shape.width) * waves(shape, 2, random);
  sample = displaced(sample, shape, down, right);
}

/// One to three foreign peaks of any width, up to that many times the sample's range high.
void add_peaks(Sample sample, float height, const Canvas& /*canvas*/, Random& random) {
  const Row axis = Row::LinSpaced(sample.size(), 0, 1);
  const float range = range_of(sample);
  for (Index count = 1 + random.below(3); count > 0; --count) {
    const float centre = random.uniform();
    const float width = std::exp(between(-7, -4, random));
    sample.array() += height * range * between(0.3F, 1, random) /
                      (1 + ((axis.array() - centre) / width).square()).square();
  }
}
// NOLINTEND(performance-unnecessary-value-param)

} // namespace

const std::vector<NamedFault>& all_faults() {
  static const std::vector<NamedFault> faults{
      {"salt", add_salt},         {"random", add_random},       {"block", add_block},
      {"move", add_move},         {"cover", add_cover},         {"black", add_black},
      {"noise", add_noise},       {"spikes", add_spikes, 1e3F}, {"drift", add_drift},
      {"shift", add_shift, 1e3F}, {"stains", add_stains},       {"scratches", add_scratches},
      {"dust", add_dust},         {"shade", add_shade},         {"smear", add_smear},
      {"bend", add_bend},         {"peaks", add_peaks}};
  return faults;
}

} // namespace vicinal
