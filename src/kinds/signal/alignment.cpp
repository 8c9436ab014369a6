#include "kinds/signal/alignment.hpp"

#include "coding/partial.hpp"
#include "coding/shortlist.hpp"
#include "kinds/signal/curves.hpp"
#include "numeric/blas.hpp"

namespace vicinal {

Aligner::Aligner(const MatRef& samples)
    : trends_(polynomials(samples.cols(), std::min<Index>(6, samples.cols() / 8))),
      references_(samples) {
  for (auto reference : references_.rowwise()) {
    reference.stableNormalize();
  }
  details_ = details_of(references_);
  const Eigen::ArrayXf lengths = details_.rowwise().norm().cwiseMax(1e-6F);
  baselines_ = times_t(references_, trends_).array().colwise() / lengths;
  details_.array().colwise() /= lengths;
}

Mat Aligner::details_of(const Mat& samples) const {
  return samples - times(times_t(samples, trends_), trends_);
}

Row Aligner::shifts(const Mat& samples) const {
  constexpr Index steps = 5; // each way
  const float stride = 1 + std::floor(static_cast<float>(samples.cols()) / 700);
  Mat costs(samples.rows(), 2 * steps + 1);
  for (Index step = -steps; step <= steps; ++step) {
    Mat moved(samples.rows(), samples.cols());
    for (Index i = 0; i < moved.rows(); ++i) {
      moved.row(i) = shifted(samples.row(i), stride * static_cast<float>(step)).stableNormalized();
    }
    moved = details_of(moved);
    normalise_rows(moved);
    // Of two shifts that fit as well, the smaller is likelier.
    costs.col(step + steps) =
        (1 - times_t(moved, details_).rowwise().maxCoeff().array()).max(1e-7F) *
        (1 + 0.005F * static_cast<float>(step * step));
  }
  Row found(samples.rows());
  for (Index i = 0; i < found.size(); ++i) {
    Index best = 0;
    costs.row(i).segment(1, 2 * steps - 1).minCoeff(&best);
    const auto [behind, here, ahead] =
        std::array{costs(i, best), costs(i, best + 1), costs(i, best + 2)};
    const float between = std::clamp(
        (behind - ahead) / std::max(2 * (behind + ahead - 2 * here), 1e-12F), -1.0F, 1.0F);
    found[i] = stride * (static_cast<float>(best + 1 - steps) + between);
  }
  return found;
}

Mat Aligner::baseline_corrected(const Mat& samples) const {
  Mat details = details_of(samples);
  const Eigen::VectorXf lengths = details.rowwise().stableNorm().cwiseMax(1e-30F);
  details.array().colwise() /= lengths.array();
  const Mat cosines = times_t(details, details_);
  Mat baselines(samples.rows(), trends_.rows());
  for (Index i = 0; i < samples.rows(); ++i) {
    const Indices alike = most_alike(cosines.row(i), 10);
    const Row weights = affine_weights(Mat(take_rows(details_, alike).rowwise() - details.row(i)),
                                       Row::Ones(std::ssize(alike)), 0.05F);
    baselines.row(i) = weights.lazyProduct(take_rows(baselines_, alike));
  }
  return lengths.asDiagonal() * (details + times(baselines, trends_));
}

Mat Aligner::filled(const Mat& samples) const {
  Mat whole = samples;
  for (auto sample : whole.rowwise()) {
    if (sample.hasNaN()) {
      const Row known = (!sample.array().isNaN()).cast<float>();
      const float scale = std::max(interpolated(sample).stableNorm(), 1e-30F);
      const Mat details = details_of(interpolated(sample) / scale);
      const Row estimate = scale * rebuilt_from_part(sample / scale, known, references_,
                                                     most_alike(times_t(details, details_), 40));
      // The estimate is bent to meet the known values on both sides.
      sample = (known.array() > 0).select(sample, estimate + interpolated(sample - estimate));
    }
  }
  return whole;
}

} // namespace vicinal
