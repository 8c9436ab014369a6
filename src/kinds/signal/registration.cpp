#include "kinds/signal/registration.hpp"

#include "numeric/blas.hpp"
#include "numeric/curves.hpp"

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

} // namespace

ShiftFinder::ShiftFinder(const Mat& samples) : references_(details_of(samples)) {}

std::pair<Row, Row> ShiftFinder::operator()(const Mat& samples) const {
  // Each way; a step reads every reference.
  constexpr Index points_per_step = 16;
  constexpr Index most_steps = 10;
  // The first is a cosine's rounding.
  constexpr float least_cost = 1e-7F;
  constexpr float epsilon = 1e-12F;
  const Index steps = std::clamp<Index>(samples.cols() / points_per_step, 1, most_steps);
  const float stride = 1 + std::floor(static_cast<float>(samples.cols()) / points_per_stride);
  const Mat details = details_of(samples);
  Mat costs(samples.rows(), 2 * steps + 1);
  for (Index step = -steps; step <= steps; ++step) {
    Mat moved =
        shifted_rows(details, Row::Constant(details.rows(), stride * static_cast<float>(step)));
    normalise_rows(moved);
    // Where two shifts fit as well, the smaller is likelier.
    constexpr float stiffness = 0.002F;
    costs.col(step + steps) =
        (1 - times_t(moved, references_).rowwise().maxCoeff().array()).max(least_cost) *
        (1 + stiffness * static_cast<float>(step * step));
  }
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
