#include "kinds/signal/registration.hpp"

#include "numeric/blas.hpp"
#include "numeric/curves.hpp"
#include "solvers/coding/partial.hpp"

namespace vicinal {
namespace {

/// A longer signal is taken to be more finely sampled, so it is blurred more and moved farther.
constexpr float points_per_stride = 700;

/// Slopes ignore the baseline, and their roots keep a few large errors from deciding.
Mat details_of(const Mat& samples) {
  const float sigma = 1 + static_cast<float>(samples.cols()) / points_per_stride;
  Mat details = smoothed(samples, samples.cols(), sigma);
  for (auto row : details.rowwise()) {
    row = shifted(row, 1) - shifted(row, -1);
    row = row.cwiseSign().cwiseProduct(row.cwiseAbs().cwiseSqrt());
    row = (row.array() - row.mean()).matrix().stableNormalized();
  }
  return details;
}

/// In points.
float stride_of(const Mat& samples) {
  return 1 + std::floor(static_cast<float>(samples.cols()) / points_per_stride);
}

constexpr Index coarse_step = 4; // in strides

/// The details, blurred so that a shift of half a coarse step hardly changes them.
Mat coarse(const Mat& details) {
  const float width = coarse_step * stride_of(details);
  Mat rows =
      smoothed(details, 1 + std::lround(static_cast<float>(details.cols()) / width), width / 2);
  normalise_rows(rows);
  return rows;
}

/// From -steps to steps.
Row steps_each_way(Index steps) {
  return Row::NullaryExpr(2 * steps + 1, [=](Index k) { return static_cast<float>(k - steps); });
}

} // namespace

ShiftFinder::ShiftFinder(const Mat& samples)
    : references_(details_of(samples)), coarse_references_(coarse(references_)) {}

Mat ShiftFinder::best_cosines(const Mat& details, Index steps) const {
  constexpr Index shortlist = 64;
  const Mat rough = coarse(details);
  Mat alike = Mat::Constant(details.rows(), references_.rows(), -1);
  for (Index k = -steps / coarse_step; k <= steps / coarse_step; ++k) {
    const Row shifts = Row::Constant(rough.rows(), static_cast<float>(k));
    alike = alike.cwiseMax(times_t(shifted_rows(rough, shifts), coarse_references_));
  }
  const Row shifts = stride_of(details) * steps_each_way(steps);
  Mat cosines(details.rows(), shifts.size());
  for (Index i = 0; i < details.rows(); ++i) {
    Mat moved = shifted_rows(details.row(i).replicate(shifts.size(), 1), shifts);
    normalise_rows(moved);
    const Mat near = take_rows(references_, most_alike(alike.row(i), shortlist));
    cosines.row(i) = times_t(moved, near).rowwise().maxCoeff();
  }
  return cosines;
}

std::pair<Row, Row> ShiftFinder::operator()(const Mat& samples) const {
  // Each way.
  constexpr Index points_per_step = 16;
  constexpr Index most_steps = 10;
  // The first is a cosine's rounding.
  constexpr float least_cost = 1e-7F;
  constexpr float epsilon = 1e-12F;
  const Index steps = std::clamp<Index>(samples.cols() / points_per_step, 1, most_steps);
  const float stride = stride_of(samples);
  // Where two shifts fit as well, the smaller is likelier.
  constexpr float stiffness = 0.002F;
  const Row penalties = 1 + stiffness * steps_each_way(steps).array().square();
  const Mat costs =
      (1 - best_cosines(details_of(samples), steps).array()).max(least_cost).matrix() *
      penalties.asDiagonal();
  Row found(samples.rows());
  Row gains(samples.rows());
  for (Index i = 0; i < found.size(); ++i) {
    Index best = 0;
    costs.row(i).segment(1, 2 * steps - 1).minCoeff(&best);
    const auto [behind, here, ahead] =
        std::array{costs(i, best), costs(i, best + 1), costs(i, best + 2)};
    const float between = std::clamp(
        (behind - ahead) / std::max(2 * (behind + ahead - 2 * here), epsilon), -1.0F, 1.0F);
    // Errors tilt the costs a little, so a shift must gain clearly.
    constexpr float clear_fall = 0.97F;
    const float lowest = here + between * (ahead - behind) / 4;
    found[i] = lowest < clear_fall * costs(i, steps)
                   ? stride * (static_cast<float>(best + 1 - steps) + between)
                   : 0;
    constexpr float most_gain = 3; // an exact match would else outweigh all other evidence
    gains[i] = std::log(std::clamp(costs(i, steps) / here, 1.0F, most_gain));
  }
  return {found, gains};
}

} // namespace vicinal
