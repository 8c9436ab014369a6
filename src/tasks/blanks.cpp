#include "tasks/blanks.hpp"

#include "numeric/blas.hpp"
#include "numeric/curves.hpp"
#include "numeric/random.hpp"

namespace vicinal {
namespace {

constexpr float beyond_chance = 4; // deviations, which noise passes once in 30,000 tries
constexpr float decisive_z = 3;    // a class this far past that cannot be taken for noise
constexpr float of_flat_rows = -100;

/// The strongest correlation of a pattern with itself, two or three places along either axis.
/// Resampling makes even the noise of next neighbours alike.
float order_in(const Row& pattern, const ImageShape& shape) {
  float strongest = 0;
  for (const Index step : {shape.channels, shape.width * shape.channels}) {
    for (const Index lag : {2 * step, 3 * step}) {
      if (const Index size = pattern.size() - lag; size > 0) {
        strongest = std::max(strongest, std::abs(pattern.head(size).dot(pattern.tail(size))));
      }
    }
  }
  return strongest;
}

/// Without what gross errors would add: stuck values go, and spikes are cut down.
Row without_extremes(const Row& values) {
  constexpr float tail = 0.1F;
  const auto is_inner = values.array() > values.minCoeff() && values.array() < values.maxCoeff();
  const Row cut = values.cwiseMax(quantile(values, tail)).cwiseMin(quantile(values, 1 - tail));
  const float mean =
      is_inner.select(cut, 0).sum() / static_cast<float>(std::max<Index>(is_inner.count(), 1));
  return Row(is_inner.select(cut.array() - mean, 0)).stableNormalized();
}

} // namespace

Blanks::Blanks(const ImageShape& shape, const Examples& known)
    : shape_(shape), known_(known.samples) {
  constexpr Index fewest_values = 8; // fewer may well be all the same
  constexpr Index most_classes = 300;
  constexpr Index per_class = 5;
  Random random(0);
  const auto members = known.classes.members();
  for (const Index c : random.choose(all_indices(std::ssize(members)), most_classes)) {
    if (const Indices rows = random.choose(members[c], per_class); !rows.empty()) {
      const Row found = evidence(take_rows(known_, rows), rows);
      limit_ = std::min(limit_, quantile(found, 0.5F) - decisive_z);
    }
  }
  if (limit_ <= -decisive_z || known_.rows() == 0) {
    limit_ = std::min(limit_, of_flat_rows / 2);
  }
  if (shape.size() < fewest_values) {
    limit_ = -INFINITY;
  }
}

/// Each channel about its mean, and the whole at unit length. What is only rounding becomes 0.
Mat Blanks::patterns(const MatRef& samples) const {
  constexpr float rounding = 1e-5F;
  Mat rows = interpolated_rows(samples.leftCols(shape_.size()));
  for (Index i = 0; i < rows.rows(); ++i) {
    rows.row(i).stableNormalize();
    auto channels = Mat::Map(&rows(i, 0), shape_.size() / shape_.channels, shape_.channels);
    channels.rowwise() -= Row(channels.row(0)); // exact for a flat one, where a mean is not
    channels.rowwise() -= Row(channels.colwise().mean());
    const float length = rows.row(i).norm();
    rows.row(i) *= length > rounding ? 1 / length : 0;
  }
  return rows;
}

Row Blanks::evidence(const Mat& samples, const Indices& themselves) const {
  const Mat own = patterns(samples);
  const float per_correlation = std::sqrt(static_cast<float>(shape_.size()));
  Row found(own.rows());
  for (Index i = 0; i < own.rows(); ++i) {
    found[i] = own.row(i).isZero(0)
                   ? of_flat_rows
                   : per_correlation * order_in(own.row(i), shape_) - beyond_chance;
    if (found[i] > of_flat_rows && found[i] < decisive_z) {
      found[i] =
          std::max(found[i], per_correlation * order_in(without_extremes(own.row(i)), shape_) -
                                 beyond_chance);
    }
  }
  // The best of n chance correlations is about √(2 ln n) deviations.
  const float chance = std::sqrt(beyond_chance * beyond_chance / 2 +
                                 2 * std::log(static_cast<float>(known_.rows())));
  constexpr Index block = 64;
  Indices open = all_indices(own.rows());
  // Once a class has been as empty as noise, only flat samples can be told.
  for (Index first = 0; first < known_.rows() && limit_ > -decisive_z; first += block) {
    std::erase_if(open,
                  [&](Index i) { return found[i] >= decisive_z || found[i] <= of_flat_rows; });
    if (open.empty()) {
      break;
    }
    const Index size = std::min(block, known_.rows() - first);
    Mat alike = times_t(take_rows(own, open), patterns(known_.middleRows(first, size)));
    for (Index k = 0; const Index i : open) {
      if (const Index self = themselves.empty() ? -1 : themselves[i] - first;
          self >= 0 && self < size) {
        alike(k, self) = 0;
      }
      found[i] = std::max(found[i], per_correlation * alike.row(k++).maxCoeff() - chance);
    }
  }
  return found;
}

Indices Blanks::operator()(const Mat& samples) const {
  const Row found = evidence(samples);
  Indices rows = all_indices(samples.rows());
  std::erase_if(rows, [&](Index i) { return found[i] >= limit_; });
  return rows;
}

} // namespace vicinal
