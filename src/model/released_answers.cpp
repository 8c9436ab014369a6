// A classifier from release 0.4 or before keeps the scores and the familiarity that its temperature
// and its thresholds were set for.
#include "model/upgrade.hpp"
#include "tasks/classify/classifier.hpp"

namespace vicinal {
namespace {

/// The share of each sample's residual that the traces of its damage do not explain.
Row own_misfit(const Evidence& evidence, bool of_pictures) {
  return (evidence.step == Step::uncovering ? 0.3F : 1) *
         (1 - 0.18F * (evidence.move.array() / 0.06F).square().min(1.0F)) *
         (-(of_pictures ? 0.4F : 1.3F) * evidence.noise.array()).exp();
}

/// The familiarity and the residual. Damage is excused as far as the sample points to one class.
Mat excused(const Opinion& opinion, const Row& own_misfit) {
  const Mat two = top_two(opinion.values);
  Mat both(two.rows(), 2);
  for (Index i = 0; i < two.rows(); ++i) {
    const float share =
        std::pow(own_misfit[i], two(i, 0) > 0 ? std::min(1 - two(i, 1) / two(i, 0), 1.0F) : 0);
    const float own = opinion.familiarity[i];
    both.row(i) << own / (own + share * (1 - own)), share * std::min(opinion.residual[i], 1.0F);
  }
  return both;
}

Mat fused_measures(const Classifier& model, const Inference& inference, bool is_lenient) {
  const Ensemble& ensemble = model.ensemble;
  const auto part = [&](const Evidence& evidence, const Vote& vote) {
    const Opinion& own = vote.opinion;
    return ensemble.members[vote.member].view.kernel ? Mat()
           : model.kind->has_nuisances
               ? excused(own, own_misfit(evidence, model.kind->has_full_scale))
               : Mat(vstack(own.familiarity, own.residual).transpose());
  };
  Mat both = inference.mean(part);
  // In release 0.2 a sample was as familiar as its most familiar hypothesis.
  for (std::size_t h = 0; is_lenient && h < inference.evidence.size(); ++h) {
    const Mat own = Inference{inference.count, {inference.evidence[h]}}.mean(part);
    for (const Index i : inference.evidence[h].rows) {
      both.row(i) << std::max(both(i, 0), own(i, 0)), std::min(both(i, 1), own(i, 1));
    }
  }
  return both;
}

Row released_familiarity(const Classifier& model, const Inference& inference) {
  const Row& usual = model.calibration.usual_misfits;
  const Mat both = fused_measures(model, inference, usual[2] > 0);
  const Eigen::ArrayXf residuals = both.col(1);
  const Eigen::ArrayXf stretched =
      20 * (residuals - 1).max(0.0F) - (1.05F - residuals.min(1.0F)).log();
  const Eigen::ArrayXf excess = ((stretched - usual[0]) / usual[1] - 1).max(0.0F).min(1e6F);
  return both.col(0).array() / (1 + 3 * excess.square());
}

/// The kernels voted beside the method's mean, on the sample as it was given.
Mat released_scores(const Classifier& model, const Inference& inference) {
  const std::vector<Member>& members = model.ensemble.members;
  Mat scores = inference.mean([&](const Evidence& evidence, const Vote& vote) {
    const Mat is_given =
        Mat::Constant(vote.weight.size(), 1, evidence.step == Step::nothing ? 1 : 0);
    return members[vote.member].view.kernel ? Mat() : hstack(vote.opinion.values, is_given);
  });
  Eigen::ArrayXf trust = scores.rightCols(1).cwiseSqrt();
  scores.conservativeResize(Eigen::NoChange, scores.cols() - 1);
  Eigen::ArrayXf total = Eigen::ArrayXf::Zero(inference.count);
  float full = 0;
  for (const Vote& vote : inference.evidence[0].votes) {
    if (const Member& member = members[vote.member]; member.view.kernel) {
      const Eigen::ArrayXf variances = vote.opinion.residual.cwiseAbs2();
      trust /= full == 0 ? (variances / 5).max(1.0F).eval() : Eigen::ArrayXf::Ones(trust.size());
      const Eigen::ArrayXf weights = member.weight * trust * (variances / 2).max(1.0F).pow(-5);
      scores += weights.matrix().asDiagonal() * vote.opinion.values.cwiseMin(2).cwiseMax(-2);
      total += weights;
      full += member.weight;
    }
  }
  const float alone = model.calibration.usual_misfits[3];
  return full == 0
             ? scores
             : Mat(scores.array().colwise() * ((alone + (1 - alone) * total / full) / (1 + total)));
}

} // namespace

void restore_released_answers(Task& task) {
  if (auto* classifier = dynamic_cast<Classifier*>(&task)) {
    classifier->released_answers = [](const Classifier& model, const Inference& inference) {
      return std::pair(released_scores(model, inference), released_familiarity(model, inference));
    };
  }
}

} // namespace vicinal
