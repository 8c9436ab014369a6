#include "pipeline/selection/softmax.hpp"

#include "numeric/lbfgs.hpp"

namespace vicinal {
namespace {

Mat combined(const std::vector<Mat>& terms, const Row& coefficients) {
  Mat sum = coefficients[0] * terms[0];
  for (Index k = 1; k < coefficients.size(); ++k) {
    sum += coefficients[k] * terms[k];
  }
  return sum.colwise() -= Eigen::VectorXf(sum.rowwise().maxCoeff());
}

} // namespace

Mat softmax(const MatRef& scores, float inverse_temperature) {
  constexpr float least_logit = -60; // keeps the shares above 0 and clear of slow subnormals
  Mat shares(scores.rows(), scores.cols());
  for (Index i = 0; i < scores.rows(); ++i) {
    const auto gaps = scores.row(i).array() - scores.row(i).maxCoeff();
    shares.row(i) = (inverse_temperature * gaps).max(least_logit).exp();
    shares.row(i) /= shares.row(i).sum();
  }
  return shares;
}

Row fit_softmax(const std::vector<Mat>& terms, const Indices& truth, const Row& prior,
                float stiffness) {
  const Index count = terms[0].rows();
  const float label_smoothing = 1 / static_cast<float>(count + 2);
  Mat targets =
      Mat::Constant(count, terms[0].cols(), label_smoothing / static_cast<float>(terms[0].cols()));
  for (Index i = 0; i < count; ++i) {
    targets(i, truth[i]) += 1 - label_smoothing;
  }
  // The search starts where the mean logit is that far below the best, and stays within e^±reach.
  constexpr float first_gap = 6;
  constexpr float reach = 8;
  constexpr float epsilon = 1e-20F;
  const Row start = prior * (first_gap / std::max(-combined(terms, prior).mean(), epsilon));
  const auto coefficients_at = [&](const Row& logs) -> Row {
    return start.array() * logs.array().max(-reach).min(reach).exp();
  };
  const auto objective = [&](const Row& logs, Row& gradient) {
    const Row coefficients = coefficients_at(logs);
    const Mat logits = combined(terms, coefficients);
    const Mat shares = softmax(logits, 1);
    const Row deviations = logs.array() - logs.mean();
    for (Index k = 0; k < logs.size(); ++k) {
      gradient[k] = coefficients[k] * (shares - targets).cwiseProduct(terms[k]).sum() +
                    2 * stiffness * deviations[k];
    }
    // The largest logit is 0, so the largest share is 1 over the sum of the exponentials.
    return -shares.rowwise().maxCoeff().cast<double>().array().log().sum() -
           targets.cwiseProduct(logits).cast<double>().sum() + stiffness * deviations.squaredNorm();
  };
  Row logs = Row::Zero(prior.size());
  constexpr int most_steps = 20; // there are only a few unknowns
  constexpr float tolerance = 1e-3F;
  minimise(objective, logs, most_steps, tolerance);
  return coefficients_at(logs);
}

float fit_inverse_temperature(const Mat& scores, const Indices& truth) {
  return fit_softmax({scores}, truth, Row::Ones(1), 0)[0];
}

float calibrated_inverse_temperature(const Mat& scores, const Indices& truth) {
  const float likeliest = fit_inverse_temperature(scores, truth);
  const auto count = static_cast<double>(scores.rows());
  const double accuracy = (share_right(scores, truth) * count + 1) / (count + 2);
  // Five steps of bisection, which reach a factor of 2.5 each way.
  constexpr float first_step = 0.47F;
  constexpr float least_step = 0.02F;
  constexpr float pull = 0.7F; // 0 keeps the likeliest, and 1 matches the accuracy
  float log_factor = 0;
  for (float step = first_step; step > least_step; step /= 2) {
    const Mat shares = softmax(scores, std::exp(log_factor) * likeliest);
    log_factor += shares.rowwise().maxCoeff().mean() < accuracy ? step : -step;
  }
  return likeliest * std::exp(pull * log_factor);
}

Eigen::ArrayXd brier_losses(const Mat& scores, const Indices& truth) {
  Mat errors = softmax(scores, fit_inverse_temperature(scores, truth));
  for (Index i = 0; i < errors.rows(); ++i) {
    errors(i, truth[i]) -= 1;
  }
  return errors.rowwise().squaredNorm().cast<double>() / 2;
}

double share_right(const MatRef& scores, const Indices& truth) {
  double right = 0;
  for (Index i = 0; i < scores.rows(); ++i) {
    right += argmax(scores, i) == truth[i] ? 1 : 0;
  }
  return right / static_cast<double>(scores.rows());
}

} // namespace vicinal
