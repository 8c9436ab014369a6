#pragma once

#include "numeric/matrix.hpp"

namespace vicinal {

/// Each row's exp(inverse temperature · score), scaled to sum to 1.
Mat softmax(const MatRef& scores, float inverse_temperature);

/// Multinomial regression: the positive c at which softmax(Σ c(k) terms(k)) makes the true classes
/// most likely. Each log c(k) is drawn towards the proportions of `prior` with that `stiffness`. As
/// in Platt scaling, the targets fall a little short of 1, so c stays finite when all are right.
Row fit_softmax(const std::vector<Mat>& terms, const Indices& truth, const Row& prior,
                float stiffness);

/// Temperature scaling: that fit, for one term.
float fit_inverse_temperature(const Mat& scores, const Indices& truth);

/// Between that and the value at which the mean confidence is the accuracy. They differ where the
/// scores' tails are not those of a softmax.
float calibrated_inverse_temperature(const Mat& scores, const Indices& truth);

/// Half the Brier score of each row, after temperature scaling.
Eigen::ArrayXd brier_losses(const Mat& scores, const Indices& truth);

double share_right(const MatRef& scores, const Indices& truth);

} // namespace vicinal
