#include "pipeline/repair.hpp"

#include <unordered_map>

namespace vicinal {
namespace {

/// A value that repair replaces in over 2/5 of its many places, as from stuck pixels, is wrong in
/// the rest too. Marks all its places in `repaired` as missing.
void mark_stuck_values(std::span<const float> sample, std::span<float> repaired) {
  // Many is one place in so many, and no fewer than these: a rare value may be replaced by chance.
  constexpr std::size_t one_in = 50;
  constexpr std::size_t fewest = 5;
  struct Occurrences {
    std::size_t places = 0;
    std::size_t replaced = 0;
  };
  std::unordered_map<float, Occurrences> occurrences;
  for (std::size_t j = 0; j < sample.size(); ++j) {
    ++occurrences[sample[j]].places;
    occurrences[sample[j]].replaced += repaired[j] != sample[j] ? 1 : 0;
  }
  for (std::size_t j = 0; j < sample.size(); ++j) {
    const auto [places, replaced] = occurrences[sample[j]];
    if (5 * replaced > 2 * places && replaced >= std::max(sample.size() / one_in, fewest) &&
        places < sample.size()) {
      repaired[j] = NAN;
    }
  }
}

} // namespace

Mat Repairer::through(Mat (Recogniser::*step)(const MatRef&) const, Mat samples) const {
  const Preprocessing& preprocessing = values_.preprocessing;
  const Mat before = preprocessing.apply(samples);
  const Mat after = (recogniser_.*step)(before);
  for (Index i = 0; i < before.rows(); ++i) {
    auto raw = samples.row(i);
    const Row known = raw.array().isNaN().select(range_[0], raw);
    const Row original_scale = preprocessing.inverse(after.row(i), raw)
                                   .cwiseMax(std::min(range_[0], known.minCoeff()))
                                   .cwiseMin(std::max(range_[1], known.maxCoeff()));
    raw = (after.row(i).array() == before.row(i).array()).select(raw, original_scale);
  }
  return samples;
}

Mat Repairer::repaired_in_frame(const Mat& samples, bool errors_too) const {
  const auto without_gaps = [&](const Mat& rows) {
    return rows.hasNaN() ? through(&Recogniser::fill, rows) : rows;
  };
  const Hypothesis best = ensemble_.best_hypothesis(samples);
  const Mat whole = without_gaps(best.samples);
  Mat corrected = errors_too ? through(&Recogniser::repair, whole) : whole;
  for (Index i = 0; i < corrected.rows() && errors_too; ++i) {
    mark_stuck_values(viewed(whole).row(i), std::span(corrected.row(i).data(), corrected.cols()));
  }
  const auto rebuilt = [&] { return through(&Recogniser::rebuild, best.samples); };
  return hstack(ensemble_.kind->repaired_in_frame(samples, best, without_gaps(corrected), rebuilt),
                best.embedding);
}

} // namespace vicinal
