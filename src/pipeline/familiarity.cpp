#include "pipeline/familiarity.hpp"

namespace vicinal {

namespace {

/// A cover leaves traces even once it is ignored, and they make no stranger.
Row traces_of_cover(const Evidence& evidence) {
  constexpr float allowance = 0.4F; // for the scores, which it blurs too
  // A cover leaves no view with so many times its usual residual. The allowance fades up to that.
  constexpr float implausible = 12;
  constexpr float fade = 0.5F;
  if (evidence.step != Step::uncovering) {
    return Row::Zero(evidence.variance.size());
  }
  return (evidence.variance.array().max(0.0F) + allowance) *
         ((std::log(implausible) - evidence.worst.array()) / fade).max(0.0F).min(1.0F);
}

Mat plain_measures(const Inference& inference, const Mat& scores) {
  const Mat means = inference.mean([](const Evidence& evidence, const Vote& /*vote*/) {
    const Row traces = traces_of_cover(evidence);
    return Mat(vstack(Row(evidence.variance - traces), Row(evidence.gap - traces)).transpose());
  });
  return hstack(means, Mat(scores.rowwise().squaredNorm() - 2 * scores.rowwise().maxCoeff()));
}

} // namespace

Mat novelty_measures(const Inference& inference, const Mat& scores, float usual_lead) {
  if (std::ranges::all_of(inference.evidence,
                          [](const Evidence& one) { return one.step == Step::nothing; })) {
    return plain_measures(inference, scores);
  }
  Inference given{inference.count};
  std::ranges::copy_if(
      inference.evidence, std::back_inserter(given.evidence),
      [](const Evidence& one) { return one.step == Step::nothing || one.step == Step::despiking; });
  const Mat plain = plain_measures(given, given.values());
  // The other corrections fit the references, and so can explain a stranger too. They count only as
  // far as they give a clear answer.
  const Mat two = top_two(scores);
  const Eigen::VectorXf clarity =
      (1 - two.col(1).array() / two.col(0).array().max(1e-9F)).max(0.0F).min(1.0F).square();
  constexpr float clear_lead = 0.2F; // of the usual one, which is enough under a cover
  // The share of the vote that ignores a cover, and the share that ignores about half of the sample
  // or more. What is left of any sample can then be explained.
  const Mat covers = inference.mean([](const Evidence& evidence, const Vote& vote) {
    constexpr float half = 0.5F;
    constexpr float blur = 0.1F;
    Mat own = Mat::Zero(vote.weight.size(), 2);
    if (evidence.step == Step::uncovering) {
      const Row& area = evidence.features.at("uncovering.area");
      own.col(0).setOnes();
      own.col(1) = (half + (area.array() - half) / blur).max(0.0F).min(1.0F);
    }
    return own;
  });
  const Eigen::VectorXf leads =
      (two.col(0) - two.col(1)) / std::max(clear_lead * usual_lead, 1e-9F);
  const Eigen::VectorXf shares =
      clarity.array().max(covers.col(0).array() * leads.array().min(1.0F).pow(4)) *
      (1 - covers.col(1).array());
  return plain + shares.asDiagonal() * (plain_measures(inference, scores) - plain);
}

Mat novelty_standards(const Mat& measures) {
  constexpr float least_deviation = 0.05F; // a few samples may agree by chance
  constexpr float first_weight = 1.5F;
  Mat standards(2, measures.cols());
  for (Index k = 0; k < measures.cols(); ++k) {
    standards(0, k) = quantile(measures.col(k), 0.5F);
    standards(1, k) = std::hypot(std::sqrt(total_variance(measures.col(k))), least_deviation) /
                      (k == 0 && measures.cols() > 1 ? first_weight : 1);
  }
  return standards;
}

Row familiarity_of(const Mat& measures, const Mat& standards) {
  constexpr double largest_exponent = 60;
  const Mat scores =
      (measures.rowwise() - standards.row(0)).array().rowwise() / standards.row(1).array();
  const RowD mean = scores.cast<double>().rowwise().mean().cwiseMin(largest_exponent);
  return (1 / (1 + mean.array().exp())).cast<float>();
}

} // namespace vicinal
